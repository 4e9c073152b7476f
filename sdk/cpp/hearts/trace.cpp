#include "trace.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <typeinfo>

namespace hearts {

static std::string demangled(const char* symbol) {
  char* name = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
  std::string text = name ? name : symbol;
  std::free(name);
  return text;
}

std::string thrown_type() { return demangled(abi::__cxa_current_exception_type()->name()); }

}  // namespace hearts

#if defined(__GLIBC__) && defined(__GLIBCXX__)
#include <dlfcn.h>
#include <execinfo.h>

static thread_local void* callers[16];
static thread_local int caller_count;

// The stack is gone by the time that an exception is caught, so this stands in front of the
// runtime's own `throw` and remembers it.
extern "C" void __cxxabiv1::__cxa_throw(void* thrown, std::type_info* type, void (*end)(void*)) {
  caller_count = backtrace(callers, 16);
  static auto real = reinterpret_cast<decltype(&__cxa_throw)>(dlsym(RTLD_NEXT, "__cxa_throw"));
  real(thrown, type, end);
  std::abort();
}

std::string hearts::thrown_from() {
  std::string text;
  for (int at = 1; at < caller_count; at++) {
    Dl_info place;
    // One back, as the address after a call that never returns may be in the next function.
    if (!dladdr(static_cast<char*>(callers[at]) - 1, &place) || !place.dli_sname) continue;
    std::string name = demangled(place.dli_sname);
    if (name.find("hearts::Answerer") != name.npos || name.rfind("hearts::serve", 0) == 0) break;
    text += "  at " + name + "\n";
  }
  return text;
}
#else
std::string hearts::thrown_from() { return ""; }
#endif
