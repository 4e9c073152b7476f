# Makes build/hearts.o from this folder. Run by the Makefile, from the bot's folder.
# gRPC's headers are most of a build, and the referee builds each edit in a fresh copy of the bot,
# so the result is kept in the user's cache under the checksum of all that goes into it.
set -e
compile="${CXX:-c++} -std=c++17 -O1 -DNDEBUG"
mkdir -p build
versions=$(${CXX:-c++} --version && protoc --version && pkg-config --modversion grpc++ protobuf)
key=$({ echo "$compile $versions" && uname -m && cat hearts/*.*; } | cksum | tr ' \t' --)
cache="${XDG_CACHE_HOME:-$HOME/.cache}/hearts-arena/cpp"
cp "$cache/$key.o" build/hearts.o 2>/dev/null && exit

protoc -Ihearts --cpp_out=lite:build hearts/bot.proto
# As one unit, so that the headers are read once.
printf '#include "%s"\n' hearts/*.cpp build/bot.pb.cc >build/hearts.cpp
$compile -I. -Ibuild $(pkg-config --cflags grpc++ protobuf) -c build/hearts.cpp -o build/hearts.o

# Renamed into place, since another build may be looking. A cache that cannot be written is no loss.
{ mkdir -p "$cache" && cp build/hearts.o "$cache/$$" && mv "$cache/$$" "$cache/$key.o"; } \
    2>/dev/null || true
