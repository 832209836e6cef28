#include "driver/record/journal_writer.hpp"

#include <array>

#include "base/os/injected.hpp"

namespace oclsp::layer {
namespace {

/// Not a string, which would be destroyed at exit while the host's threads may still make calls.
std::array<char, 4096> journalPath;

}  // namespace

void setJournalPath(std::string_view path) {
  path.copy(journalPath.data(), journalPath.size() - 1);
}

Event::Event(std::string_view kind, cl_program program) {
  addText(kind);
  addText(std::to_string(injected::processId()));
  addHandle(program);
}

void Event::append() {
  bytes_ += '\n';
  injected::appendToFile(journalPath.data(), bytes_);
}

CallSite callSite(bool mayWait) {
  return {injected::callStack(mayWait), injected::workingDirectory()};
}

}  // namespace oclsp::layer
