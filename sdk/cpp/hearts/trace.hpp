// Says what the exception being handled is, and where it came from.
#pragma once

#include <string>

namespace hearts {

std::string thrown_type();
// The author's functions that were running, innermost first. Empty without glibc.
std::string thrown_from();

}  // namespace hearts
