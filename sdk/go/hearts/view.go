package hearts

import (
	"fmt"
	"math"
	"math/rand"

	"bot/hearts/pb"
)

// View is all that a seat knows when it must decide. bot.proto describes each field in full.
type View struct {
	Rules      *pb.Rules
	Allowance  float64 // the seconds allowed for each decision; +Inf if there is no clock
	Bank       float64 // spare seconds, shared with the other games that this process is playing
	Game       uint32  // tells this game from the others that this process is playing
	Seed       uint32  // the seed of Rand, for those who use another generator
	Seat       int     // 0 to 3; the seat after yours is on your left
	HandNumber int     // 1 in the first hand of a game
	Direction  pb.Direction
	IsPassing  bool
	Hand       []Card // your cards, sorted by rank and then suit
	Legal      []Card // those that you may play or, when passing, may pass, sorted as Hand is
	Plays      []Card // every card played in this hand, in order
	PlayedBy   []int  // the seat that played each card of Plays
	Passed     []Card // none before the pass or in a hand without one
	Received   []Card
	Points     []int // by seat, the points taken in this hand; once it has ended, what it scored
	Scores     []int // by seat, the total of this game's ended hands

	note string
	rand *rand.Rand
}

func newView(message *pb.View, start *pb.StartRequest, bank float64) *View {
	allowance := math.Inf(1)
	if start.TimeControl != nil {
		allowance = start.TimeControl.AllowanceSeconds
	}
	return &View{
		Rules:      start.Rules,
		Allowance:  allowance,
		Bank:       bank,
		Game:       message.Game,
		Seed:       message.Seed,
		Seat:       int(message.Seat),
		HandNumber: int(message.HandNumber),
		Direction:  message.Direction,
		IsPassing:  message.Phase == pb.Phase_PHASE_PASS,
		Hand:       split(message.Hand),
		Legal:      split(message.Legal),
		Plays:      split(message.Plays),
		PlayedBy:   ints(message.PlayedBy),
		Passed:     split(message.Passed),
		Received:   split(message.Received),
		Points:     ints(message.Points),
		Scores:     ints(message.Scores),
	}
}

func ints[Number int32 | uint32](numbers []Number) []int {
	plain := make([]int, len(numbers))
	for at, number := range numbers {
		plain[at] = int(number)
	}
	return plain
}

// Trick is the cards of the current trick, in order; none if you are leading.
func (v *View) Trick() []Card { return v.Plays[len(v.Plays)/4*4:] }

// WinningCard is the card that is taking the current trick so far, or "" if you are leading.
func (v *View) WinningCard() (best Card) {
	for _, card := range v.Trick() {
		if best == "" || card.Suit() == best.Suit() && card.Rank() > best.Rank() {
			best = card
		}
	}
	return best
}

// Unseen is the cards that the other three still hold, sorted. Any that you passed are among them.
func (v *View) Unseen() (unseen []Card) {
	var seen [len(Deck)]bool
	for _, cards := range [][]Card{v.Hand, v.Plays} {
		for _, card := range cards {
			seen[card.Number()] = true
		}
	}
	for number, card := range Deck {
		if !seen[number] {
			unseen = append(unseen, card)
		}
	}
	return unseen
}

// IsVoid reports whether a seat has failed to follow a suit in this hand.
func (v *View) IsVoid(seat int, suit Suit) bool {
	for at, card := range v.Plays {
		if v.PlayedBy[at] == seat && v.Plays[at/4*4].Suit() == suit && card.Suit() != suit {
			return true
		}
	}
	return false
}

// Rand is randomness for this decision. Use it, and a match's seed repeats your games exactly.
func (v *View) Rand() *rand.Rand {
	if v.rand == nil {
		v.rand = rand.New(rand.NewSource(int64(v.Seed)))
	}
	return v.rand
}

// Note attaches a short remark to this decision. It goes into the record, and not to others.
func (v *View) Note(format string, arguments ...any) {
	v.note = fmt.Sprintf(format, arguments...)
}
