# Builds ./bot. Run from the bot's folder.
set -e
# Leaving out the debugger's tables shortens the link. Panics still have their traces.
build() { go build -buildvcs=false -ldflags='-s -w' -o bot "$@"; }

command -v go >/dev/null || go version # fails, in the shell's own words

# Debian's packages need no network, which a ladder's builds lack. They work only in GOPATH mode.
debian=/usr/share/gocode
if [ ! -d vendor ] && [ -d $debian/src/google.golang.org/grpc ]; then
    gopath=$(mktemp -d)
    trap 'rm -rf "$gopath"' EXIT
    mkdir "$gopath/src"
    ln -s "$PWD" "$gopath/src/bot"
    (export GO111MODULE=off GOPATH="$gopath:$debian" && build bot) 2>"$gopath/errors" && exit
    if ! grep -q 'cannot find package' "$gopath/errors"; then
        sed "s|[^ ]*${gopath##*/}/src/bot/||" "$gopath/errors" >&2
        exit 1
    fi
    grep 'cannot find package' "$gopath/errors" >&2
    echo "Trying Go modules. With no network, as on a ladder, run 'go mod vendor' first." >&2
fi

[ -d vendor ] || [ -f go.sum ] || go mod tidy
build .
