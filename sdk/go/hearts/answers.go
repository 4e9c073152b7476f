package hearts

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"bot/hearts/pb"
)

// Bot plays one game. A decision with one legal answer is not asked.
type Bot interface {
	// PassCards chooses three of view.Legal.
	PassCards(view *View) []Card
	// Play chooses one of view.Legal.
	Play(view *View) Card
}

// HandWatcher is a Bot that wants the last view of each hand too.
type HandWatcher interface {
	HandEnded(view *View)
}

const mostNoteCharacters, mostFrames = 200, 10

// answerer turns an author's bot into answers to the protocol's calls.
type answerer struct {
	newBot          func() Bot
	wantsEndedHands bool
	// A bot started by hand may still be in a call that its referee gave up on.
	busy  sync.Mutex
	terms *pb.StartRequest
	bots  map[uint32]Bot
	// HandEnded has no decision of its own, so its failure goes to that game's next one.
	failures map[uint32]string
}

func (a *answerer) start(request *pb.StartRequest) any {
	a.busy.Lock()
	defer a.busy.Unlock()
	// A bot started by hand outlives a seating, and game keys are used again.
	a.terms, a.bots, a.failures = request, map[uint32]Bot{}, map[uint32]string{}
	return &pb.StartResponse{ProtocolVersion: 1, WantsEndedHands: a.wantsEndedHands}
}

func (a *answerer) decide(request *pb.DecideRequest) any {
	a.busy.Lock()
	defer a.busy.Unlock()
	for _, message := range request.EndedHands {
		view := newView(message, a.terms, request.BankSeconds)
		if failure := try(func() { a.bot(view).(HandWatcher).HandEnded(view) }); failure != "" {
			a.failures[view.Game] = failure
		}
	}
	for _, game := range request.EndedGames {
		delete(a.bots, game)
		delete(a.failures, game)
	}
	reply := &pb.DecideResponse{
		Moves:  make([]string, len(request.Views)),
		Errors: map[uint32]string{},
		Notes:  map[uint32]string{},
	}
	for index, message := range request.Views {
		view := newView(message, a.terms, request.BankSeconds)
		failure := a.failures[view.Game]
		delete(a.failures, view.Game)
		if failure == "" {
			failure = try(func() { reply.Moves[index] = sendable(a.move(view), 80) })
		}
		if failure != "" {
			reply.Errors[uint32(index)] = failure
		} else if view.note != "" {
			reply.Notes[uint32(index)] = sendable(view.note, mostNoteCharacters)
		}
	}
	return reply
}

func (a *answerer) bot(view *View) Bot {
	if a.bots[view.Game] == nil {
		a.bots[view.Game] = a.newBot()
	}
	return a.bots[view.Game]
}

func (a *answerer) move(view *View) string {
	if view.IsPassing {
		return spell(a.bot(view).PassCards(view))
	}
	return string(a.bot(view).Play(view))
}

// try runs the author's code. It prints and returns the trace of a panic, with the reason last,
// as that is the line that the referee quotes.
func try(work func()) (failure string) {
	finished := false // recover alone would miss panic(nil) before Go 1.21
	defer func() {
		if reason := recover(); !finished {
			line := strings.ReplaceAll(fmt.Sprint("panic: ", reason), "\n", " ")
			failure = sendable(trace(), 1200) + sendable(line, 300)
			fmt.Fprintln(os.Stderr, failure)
		}
	}()
	work()
	finished = true
	return ""
}

// trace lists the calls from the panic out to this package, innermost first.
func trace() (text string) {
	var callers [mostFrames]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		frame, more := frames.Next()
		if strings.Contains(frame.Function, "hearts.(*answerer)") {
			return text
		}
		if !strings.HasPrefix(frame.Function, "runtime.") {
			// Only the file's name: its folder was a temporary copy.
			text += fmt.Sprintf("  at %s (%s:%d)\n", frame.Function, filepath.Base(frame.File), frame.Line)
		}
		if !more {
			return text
		}
	}
}

// sendable cuts text short and mends its UTF-8, as one bad byte would fail the whole reply.
func sendable(text string, mostCharacters int) string {
	characters := []rune(text)
	if len(characters) > mostCharacters {
		characters = characters[:mostCharacters]
	}
	return string(characters)
}
