// Package hearts is what a bot imports: cards, the view of a seat, and Serve.
package hearts

import "strings"

// Card is a card's name, as in "QS": a rank (2-9, T, J, Q, K, A) and then a suit (C, D, H, S).
// Compare cards by Rank, not with <, which would sort them as text.
type Card string

// Suit is a suit's letter.
type Suit byte

// The suits.
const (
	Clubs    Suit = 'C'
	Diamonds Suit = 'D'
	Hearts   Suit = 'H'
	Spades   Suit = 'S'
)

const ranks, suits = "23456789TJQKA", "CDHS"

// Deck holds all 52 cards, sorted by rank and then suit.
var Deck = func() (deck [52]Card) {
	for number := range deck {
		deck[number] = Card([]byte{ranks[number/4], suits[number%4]})
	}
	return deck
}()

// Rank is 2 to 14, ace high.
func (c Card) Rank() int { return strings.IndexByte(ranks, c[0]) + 2 }

// Suit is the card's suit.
func (c Card) Suit() Suit { return Suit(c[1]) }

// Number is the card's index in Deck.
func (c Card) Number() int { return (c.Rank()-2)*4 + strings.IndexByte(suits, c[1]) }

// Points is 1 for a heart, 13 for the queen of spades, and otherwise 0.
func (c Card) Points() int {
	switch {
	case c == "QS":
		return 13
	case c.Suit() == Hearts:
		return 1
	}
	return 0
}

func (s Suit) String() string { return string(rune(s)) }

func split(text string) []Card {
	cards := make([]Card, (len(text)+1)/3)
	for at := range cards {
		cards[at] = Card(text[at*3 : at*3+2])
	}
	return cards
}

func spell(cards []Card) string {
	names := make([]string, len(cards))
	for at, card := range cards {
		names[at] = string(card)
	}
	return strings.Join(names, " ")
}
