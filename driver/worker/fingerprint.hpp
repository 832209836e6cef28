// What a build in this worker depends on, other than its request and its device.
#pragma once

#include <map>
#include <string>

#include "base/os/path.hpp"

namespace oclsp {

/// The environment variables that may steer a compiler. Most others differ between a terminal, make and an
/// editor. Call it before `prepareEnvironment`, which adds the name of a temporary folder.
std::map<std::string, std::string> compilerVariables();

/// A hash of those variables, of why the worker is not confined, and of the names, sizes and dates of the
/// compiler's files. Version strings would not do, since distributions patch a driver or its LLVM under the
/// same ones. Call it once `driver` is loaded. Empty if a variable gives the compiler a file to read.
std::string compilerFingerprint(const Path& driver, const std::map<std::string, std::string>& variables,
                                const std::string& unconfined);

}  // namespace oclsp
