# Makes build/hearts.o, and build/libraries with the flags to link it. Run by the Makefile.
# gRPC's headers are most of a build, and the referee builds each edit in a fresh copy of the bot,
# so both are kept in the user's cache under the checksum of all that goes into them.
set -e
compile="${CXX:-c++} -std=c++17 -O1 -DNDEBUG -w"
tools=$(${CXX:-c++} --version && protoc --version && pkg-config --version)
# Reading gRPC's own description is far quicker than having pkg-config follow its dependencies.
folders="$PKG_CONFIG_PATH:$PKG_CONFIG_LIBDIR:$(pkg-config --variable pc_path pkg-config)"
grpc=$(IFS=: && for folder in $folders; do cat "$folder/grpc++.pc" 2>/dev/null || true; done)
key=$({ echo "$compile $tools $grpc" && uname -m && cat hearts/*.*; } | cksum | tr ' \t' --)
cache="${XDG_CACHE_HOME:-$HOME/.cache}/hearts-arena/cpp/$key"
mkdir -p build
cp "$cache/libraries" "$cache/hearts.o" build 2>/dev/null && exit

pkg-config --libs grpc++ protobuf >build/libraries || {
    echo "gRPC's C++ library is not installed. README.md names the packages." >&2
    exit 1
}
protoc -Ihearts --cpp_out=lite:build hearts/bot.proto
# As one unit, so that the headers are read once.
printf '#include "%s"\n' hearts/*.cpp build/bot.pb.cc >build/hearts.cpp
$compile -I. -Ibuild $(pkg-config --cflags grpc++ protobuf) -c build/hearts.cpp -o build/hearts.o

# Renamed into place, since another build may be looking. A cache that cannot be written is no loss.
for file in libraries hearts.o; do
    { mkdir -p "$cache" && cp build/$file "$cache/$$" && mv "$cache/$$" "$cache/$file"; } \
        2>/dev/null || break
done
