# Every .cpp file in this folder is part of the bot.
CXXFLAGS ?= -O2 -Wall
OBJECTS := $(patsubst %.cpp,build/%.o,$(wildcard *.cpp))
# GCC would move each `throw` out of its function. This and -rdynamic let a trace name them.
WHOLE := -fno-reorder-blocks-and-partition
WHOLE := $(shell $(CXX) -Werror $(WHOLE) -E -x c++ /dev/null >/dev/null 2>&1 && echo $(WHOLE))

bot: build/hearts.o $(OBJECTS)
	$(CXX) $(LDFLAGS) -rdynamic -pthread $^ $$(cat build/libraries) -ldl $(LDLIBS) -o $@

build/%.o: %.cpp $(wildcard *.h *.hpp) hearts/hearts.hpp
	@mkdir -p build
	$(CXX) -std=c++17 $(WHOLE) $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@

build/hearts.o: $(wildcard hearts/*)
	CXX="$(CXX)" sh hearts/build.sh

.PHONY: clean
clean:
	rm -rf bot build
