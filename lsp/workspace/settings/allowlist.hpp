// Which build options may reach a driver or libclang. docs/security.md lists them for users.
#pragma once

#include <span>
#include <string>

namespace oclsp {

/// Whether an option, given as its flag and then its arguments, is known to name no file and to pass nothing
/// on to another tool.
bool isHarmlessOption(std::span<const std::string> words);

/// Also accepts a flag that one of the user's own `patterns` matches, in which a final `*` stands for any
/// ending. Even then no word may hold a space or a quote, with which a driver would split it differently.
bool isAllowedOption(std::span<const std::string> words, std::span<const std::string> patterns);

}  // namespace oclsp
