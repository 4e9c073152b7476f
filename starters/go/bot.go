package main

import "bot/hearts"

// MyBot plays one game, so it is safe to keep state in its fields.
type MyBot struct{}

// PassCards chooses three of view.Legal, which is sorted from low to high.
func (b *MyBot) PassCards(view *hearts.View) []hearts.Card {
	return view.Legal[len(view.Legal)-3:]
}

// Play chooses one of view.Legal.
func (b *MyBot) Play(view *hearts.View) hearts.Card {
	legal, winning := view.Legal, view.WinningCard()
	if winning == "" {
		return legal[0]
	}
	if legal[0].Suit() != winning.Suit() {
		view.Note("cannot follow suit, so throwing my highest card")
		return legal[len(legal)-1]
	}
	choice := legal[0]
	for _, card := range legal {
		if card.Rank() < winning.Rank() {
			choice = card
		}
	}
	return choice
}

func main() {
	hearts.Serve(func() *MyBot { return &MyBot{} })
}
