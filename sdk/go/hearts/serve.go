package hearts

import (
	"context"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"strings"

	"google.golang.org/grpc"
)

const byHandAddress = "127.0.0.1:50051"

// Serve answers the referee's calls until it goes away. It calls newBot once for each game.
//
// Started by hand, the bot listens on 127.0.0.1:50051, which `hearts match` takes as a bot's name.
func Serve[B Bot](newBot func() B) {
	var none B
	sample := any(none)
	if sample == nil { // B is an interface, so only a real bot can tell
		sample = newBot()
	}
	_, watches := sample.(HandWatcher)
	answers := &answerer{newBot: func() Bot { return newBot() }, wantsEndedHands: watches}

	server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32))
	// Described by hand, because generated stubs tie a bot to one range of gRPC's versions.
	server.RegisterService(&grpc.ServiceDesc{
		ServiceName: "hearts.v1.BotService",
		HandlerType: (*any)(nil),
		Methods:     []grpc.MethodDesc{method("Start", answers.start), method("Decide", answers.decide)},
	}, answers)

	address := os.Getenv("HEARTS_BOT_ADDRESS")
	input, err := os.Stdin.Stat()
	byReferee := address != "" && err == nil && input.Mode()&os.ModeNamedPipe != 0
	if address == "" {
		address = byHandAddress
	}
	listener, err := listen(address)
	if err == nil {
		if byReferee {
			go exitWhenInputCloses()
		} else {
			fmt.Fprintln(os.Stderr, "Listening. Play with: hearts match", address)
		}
		err = server.Serve(listener)
	}
	fmt.Fprintf(os.Stderr, "Cannot listen on %s: %v\n", address, err)
	os.Exit(1)
}

func method[Request any](name string, answer func(*Request) any) grpc.MethodDesc {
	return grpc.MethodDesc{
		MethodName: name,
		Handler: func(_ any, _ context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
			request := new(Request)
			if err := decode(request); err != nil {
				return nil, err
			}
			return answer(request), nil
		},
	}
}

func listen(address string) (net.Listener, error) {
	if path := strings.TrimPrefix(address, "unix:"); path != address {
		return net.Listen("unix", path)
	}
	return net.Listen("tcp", address)
}

func exitWhenInputCloses() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}
