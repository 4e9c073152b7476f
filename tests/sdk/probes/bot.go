// Tells in a note all that it sees of a view. See test_layers.py.
package main

import (
	"fmt"
	"strings"

	"bot/hearts"
)

type Probe struct{ asked, ended int }

func explode(view *hearts.View) {
	if view.Seed == 13 {
		panic("unlucky\nseed")
	}
}

func (p *Probe) PassCards(view *hearts.View) []hearts.Card {
	p.look(view)
	return view.Legal[:3]
}

func (p *Probe) Play(view *hearts.View) hearts.Card {
	p.look(view)
	return view.Legal[len(view.Legal)-1]
}

func (p *Probe) HandEnded(view *hearts.View) {
	explode(view)
	p.ended++
}

func join(list any, between string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", between)
}

func (p *Probe) look(v *hearts.View) {
	explode(v)
	p.asked++
	voids, left := "", 0
	for at := 0; at < 16; at++ {
		voids += map[bool]string{false: "0", true: "1"}[v.IsVoid(at/4, hearts.Deck[at%4].Suit())]
	}
	for _, card := range v.Unseen() {
		left += card.Points()
	}
	v.Note("%d,%d,%d,%d,%s|%d,%g,%g|%s|%s|%s|%s|%s|%d,%d,%s,%s,%s|%d",
		p.asked, p.ended, v.Seat, v.HandNumber, v.Direction.String()[10:],
		v.Rules.JackOfDiamonds, v.Allowance*1000, v.Bank*1000,
		join(v.Hand, ""), join(v.Trick(), ""), join(v.Passed, ""), join(v.Received, ""), v.WinningCard(),
		len(v.Unseen()), left, voids, join(v.Points, ","), join(v.Scores, ","), v.Rand().Intn(1e6))
	if v.Seed == 14 {
		v.Note("%s", strings.Repeat("♠\xff", 5000))
	}
	if v.Seed == 15 {
		fmt.Println("printed by the bot")
	}
}

func main() { hearts.Serve(func() *Probe { return &Probe{} }) }
