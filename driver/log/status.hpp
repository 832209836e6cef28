// What a step's status means, for when its log does not say.
#pragma once

#include <string>
#include <string_view>

#include "driver/build.hpp"

namespace oclsp {

/// Such as "CL_BUILD_PROGRAM_FAILURE", or "status -9999" for one that no specification has.
std::string statusName(int status);
/// A clause in plain words, such as "the compiler rejected the program".
std::string_view statusMeaning(int status);

/// Whether the step failed because of an option or a -cl-std, whatever the source holds.
bool refusesOptions(const StepResult& step);

/// The part of a log that is worth showing: valid UTF-8 without colours, control characters or blank
/// lines, and cut to a length that fits a message. Empty if nothing is readable.
std::string readableLog(std::string_view log);

}  // namespace oclsp
