// Bounds on what comes from outside, set well above real use. docs/limits.md lists them for users.
#pragma once

#include <chrono>
#include <cstddef>

namespace oclsp::limits {

constexpr size_t mebibyte = size_t{1} << 20U;

constexpr size_t messageBytes = 64 * mebibyte;
constexpr size_t jsonDepth = 128;
constexpr size_t settingsBytes = 16 * mebibyte;
constexpr size_t sourceBytes = 32 * mebibyte;
/// One unit with all of its headers.
constexpr size_t programBytes = 128 * mebibyte;
constexpr size_t includeDepth = 200;
/// Includes carried out for one unit, repeats among them.
constexpr size_t includeCount = 20'000;
/// Tokens made while expanding one `#if` or `#include` line.
constexpr size_t expansionTokens = 100'000;
constexpr size_t logBytes = 8 * mebibyte;
constexpr size_t diagnosticsPerFile = 1'000;
/// Files looked at below one workspace folder.
constexpr size_t workspaceFiles = 500'000;
/// Files looked at before warning that a glob matches none. The event loop waits meanwhile.
constexpr size_t globWarningFiles = 10'000;
/// Of the files that may use a header, those that are looked at, nearest first.
constexpr size_t headerUsers = 1'000;
/// Fields of one record whose offsets libclang is asked for.
constexpr size_t layoutFields = 1'000;
/// A file of host code that is parsed, its nesting, and the programs in its strings.
constexpr size_t hostBytes = 8 * mebibyte;
constexpr size_t hostDepth = 20'000;
constexpr size_t hostPrograms = 1'000;
/// Bytes of text that following a host's strings may make, for each byte of the file.
constexpr size_t hostWorkFactor = 200;
constexpr std::chrono::seconds hostParseTime{10};
/// Files of host code that are read in each round of learning one kernel file's build, nearest first.
constexpr size_t hostsPerRound = 16;
/// Compiles in search of one variant's values, and the variants that are inferred for one file.
constexpr size_t inferenceCompiles = 40;
constexpr size_t inferredVariants = 16;
/// Of one run of a host: the journal, the different faults of each process, the different launches of each
/// kernel that are noted, and the different findings of Oclgrind.
constexpr size_t journalBytes = 2048 * mebibyte;
constexpr size_t faultsPerProcess = 1'000;
constexpr size_t launchesPerKernel = 16;
constexpr size_t sanitizerFindings = 1'000;
constexpr size_t matrixVariants = 256;
/// Kernel files that are read, nearest first, for the definition of a name that a program lacks.
constexpr size_t filesSearchedForName = 300;
constexpr std::chrono::seconds defaultBuildTime{120};
constexpr size_t workerMemoryBytes = 8192 * mebibyte;
/// The files in the cache of verdicts.
constexpr size_t cacheBytes = 128 * mebibyte;
/// For one question to libclang, unless the time limit of builds is shorter.
constexpr std::chrono::seconds analysisTime{30};
constexpr size_t analysisMemoryBytes = 4096 * mebibyte;
/// The nesting of a function that is linted, and the steps for which one run of a kernel is followed.
constexpr size_t lintDepth = 500;
constexpr size_t lintSteps = 200'000;

}  // namespace oclsp::limits
