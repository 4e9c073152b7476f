# Every .cpp file in this folder is part of the bot.
CXXFLAGS ?= -O2 -Wall
OBJECTS := $(patsubst %.cpp,build/%.o,$(wildcard *.cpp))

# -rdynamic lets the trace of an exception name your functions.
bot: build/hearts.o $(OBJECTS)
	$(CXX) $(LDFLAGS) -rdynamic -pthread $^ $$(cat build/libraries) -ldl $(LDLIBS) -o $@

build/%.o: %.cpp $(wildcard *.h *.hpp) hearts/hearts.hpp
	@mkdir -p build
	$(CXX) -std=c++17 $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@

build/hearts.o: $(wildcard hearts/*)
	CXX="$(CXX)" sh hearts/build.sh

.PHONY: clean
clean:
	rm -rf bot build
