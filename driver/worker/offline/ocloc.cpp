#include "driver/worker/offline/ocloc.hpp"

#include <cstdint>
#include <utility>

#include "base/os/shared_library.hpp"
#include "base/os/system.hpp"
#include "driver/worker/offline/offline_compiler.hpp"

namespace oclsp::ocloc {
namespace {

int (*oclocInvoke)(unsigned, const char**, uint32_t, const char**, const uint64_t*, const char**, uint32_t,
                   const char**, const uint64_t*, const char**, uint32_t*, char***, uint64_t**,
                   char***) = nullptr;
int (*oclocFreeOutput)(uint32_t*, char***, uint64_t**, char***) = nullptr;

Path libraryFolder;

struct FileArrays {
  explicit FileArrays(const std::vector<File>& files) : count(static_cast<uint32_t>(files.size())) {
    for (const File& file : files) {
      bytes.push_back(file.bytes.data());
      sizes.push_back(file.bytes.size());
      names.push_back(file.name.c_str());
    }
  }

  uint32_t count;
  std::vector<const char*> bytes;
  std::vector<uint64_t> sizes;
  std::vector<const char*> names;
};

}  // namespace

std::string_view Result::fileEnding(std::string_view ending) const {
  for (const auto& [name, bytes] : files) {
    if (name.ends_with(ending)) return bytes;
  }
  return {};
}

Path load(const std::string& library) {
  const std::string name =
      loadFirstOf(library, {thisSystem == System::Windows ? "ocloc64.dll" : "libocloc.so"});
  if (!importFunction(oclocInvoke, "oclocInvoke", name) ||
      !importFunction(oclocFreeOutput, "oclocFreeOutput", name))
    throw CompilerUnusable(name + " is not ocloc's library");
  Path file = fileOfFunction("oclocInvoke", name);
  libraryFolder = file.parent();
  return file;
}

std::string loadCompanion(const std::vector<std::string>& names) {
  for (const bool beside : {true, false}) {
    for (const std::string& name : names) {
      std::string library = beside ? (libraryFolder / name).str() : name;
      if (loadWithNeighbours(library).empty()) return library;
    }
  }
  return {};
}

Result run(const std::vector<std::string>& arguments, const std::vector<File>& sources,
           const std::vector<File>& headers) {
  std::vector<const char*> words{"ocloc"};
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  FileArrays given(sources);
  FileArrays included(headers);
  uint32_t count = 0;
  char** bytes = nullptr;
  uint64_t* sizes = nullptr;
  char** names = nullptr;
  Result result{oclocInvoke(static_cast<unsigned>(words.size()), words.data(), given.count,
                            given.bytes.data(), given.sizes.data(), given.names.data(), included.count,
                            included.bytes.data(), included.sizes.data(), included.names.data(), &count,
                            &bytes, &sizes, &names) == 0};
  for (uint32_t index = 0; index < count; ++index)
    result.files[names[index]].assign(bytes[index], sizes[index]);
  oclocFreeOutput(&count, &bytes, &sizes, &names);
  if (auto log = result.files.extract("stdout.log")) result.log = std::move(log.mapped());
  return result;
}

}  // namespace oclsp::ocloc
