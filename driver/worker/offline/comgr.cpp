#include "driver/worker/offline/comgr.hpp"

#include <array>
#include <cstdint>
#include <utility>

#include "base/collect.hpp"
#include "base/os/path.hpp"
#include "base/os/process.hpp"
#include "base/os/shared_library.hpp"
#include "base/os/system.hpp"
#include "driver/worker/offline/offline_compiler.hpp"

namespace oclsp::comgr {
namespace {

/// Each of comgr's objects is a struct like this.
struct Handle {
  uint64_t value = 0;
};

constexpr std::string_view targetPrefix = "amdgcn-amd-amdhsa--";

std::string loadedName;

/// Calls `amd_comgr_NAME`, whose parameters must have exactly the types of the arguments.
template <typename... Arguments>
int tryCall(const char* name, Arguments... arguments) {
  int (*function)(Arguments...) = nullptr;
  const std::string fullName = std::string("amd_comgr_") + name;
  if (!importFunction(function, fullName.c_str(), loadedName))
    throw CompilerUnusable(loadedName + " has no function " + fullName);
  return function(arguments...);
}

template <typename... Arguments>
void call(const char* name, Arguments... arguments) {
  if (const int status = tryCall(name, arguments...); status != 0)
    throw CompilerUnusable(std::string("amd_comgr_") + name + " failed with status " +
                           std::to_string(status));
}

/// Owns what a function returns through its last parameter.
class Object {
 public:
  template <typename... Arguments>
  Object(const char* release, const char* create, Arguments... arguments) : release_(release) {
    call(create, arguments..., &handle_);
  }
  ~Object() {
    int (*release)(Handle) = nullptr;
    if (importFunction(release, release_, loadedName)) release(handle_);
  }
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  Handle get() const { return handle_; }

 private:
  const char* release_;
  Handle handle_;
};

constexpr const char* releaseData = "amd_comgr_release_data";
constexpr const char* releaseSet = "amd_comgr_destroy_data_set";
constexpr const char* releaseMetadata = "amd_comgr_destroy_metadata";

std::pair<size_t, size_t> versionNumbers() {
  void (*query)(size_t*, size_t*) = nullptr;
  if (!importFunction(query, "amd_comgr_get_version", loadedName))
    throw CompilerUnusable(loadedName + " is not comgr");
  std::pair<size_t, size_t> numbers;
  query(&numbers.first, &numbers.second);
  return numbers;
}

struct ActionFacts {
  /// Version 3 dropped some actions, and numbered the rest anew.
  int numberInVersion2;
  int numberInVersion3;
  DataKind result;
};

ActionFacts factsOf(Action action) {
  constexpr std::array<ActionFacts, 7> actions{{{1, 1, DataKind::Source},
                                                {2, 2, DataKind::Bitcode},
                                                {15, 12, DataKind::Bitcode},
                                                {4, 3, DataKind::Bitcode},
                                                {6, 4, DataKind::Relocatable},
                                                {7, 5, DataKind::Source},
                                                {9, 7, DataKind::Executable}}};
  return actions.at(static_cast<size_t>(action));
}

int numberOf(Action action) {
  return versionNumbers().first < 3 ? factsOf(action).numberInVersion2 : factsOf(action).numberInVersion3;
}

std::string bytesOf(const char* query, Handle object) {
  size_t size = 0;
  call(query, object, &size, static_cast<char*>(nullptr));
  std::string bytes(size, '\0');
  if (size > 0) call(query, object, &size, bytes.data());
  return bytes;
}

std::string joinedData(Handle set, DataKind kind) {
  size_t count = 0;
  call("action_data_count", set, kind, &count);
  std::string bytes;
  for (size_t index = 0; index < count; ++index)
    bytes += bytesOf("get_data", Object(releaseData, "action_data_get_data", set, kind, index).get());
  return bytes;
}

void setBytes(Handle data, std::string_view bytes) {
  // comgr refuses empty data.
  if (bytes.empty()) bytes = "\n";
  call("set_data", data, bytes.size(), bytes.data());
}

Metadata readMetadata(Handle node);

int addMapEntry(Handle key, Handle value, void* map) {
  static_cast<Metadata*>(map)->keys.push_back(readMetadata(key).text);
  static_cast<Metadata*>(map)->items.push_back(readMetadata(value));
  return 0;
}

Metadata readMetadata(Handle node) {
  enum class NodeKind { Null, String, Map, List } kind = NodeKind::Null;
  call("get_metadata_kind", node, &kind);
  Metadata metadata;
  if (kind == NodeKind::String) {
    metadata.text = bytesOf("get_metadata_string", node);
    metadata.text.resize(metadata.text.find_last_not_of('\0') + 1);
  } else if (kind == NodeKind::Map) {
    call("iterate_map_metadata", node, &addMapEntry, static_cast<void*>(&metadata));
  } else if (kind == NodeKind::List) {
    size_t count = 0;
    call("get_metadata_list_size", node, &count);
    for (size_t index = 0; index < count; ++index)
      metadata.items.push_back(
          readMetadata(Object(releaseMetadata, "index_list_metadata", node, index).get()));
  }
  return metadata;
}

std::vector<std::string> usualLibraries() {
  if (thisSystem == System::Windows) return {"amd_comgr_3.dll", "amd_comgr_2.dll", "amd_comgr.dll"};
  std::vector<std::string> libraries;
  for (const std::string& folder :
       {environmentVariable("ROCM_PATH").value_or("/opt/rocm") + "/lib/", std::string()}) {
    for (const char* name : {"libamd_comgr.so.3", "libamd_comgr.so.2"}) libraries.push_back(folder + name);
  }
  return libraries;
}

}  // namespace

std::string load(const std::string& library) {
  // With these, comgr would send its logs elsewhere, add to them, or keep its files.
  for (const char* name : {"AMD_COMGR_REDIRECT_LOGS", "AMD_COMGR_EMIT_VERBOSE_LOGS", "AMD_COMGR_SAVE_TEMPS"})
    setEnvironmentVariable(name, std::nullopt);
  loadedName = loadFirstOf(library, usualLibraries());
  if (const size_t major = versionNumbers().first; major != 2 && major != 3)
    throw CompilerUnusable("it is comgr " + version() + ", and oclsp knows only versions 2 and 3");
  return loadedName;
}

std::string version() {
  const auto [major, minor] = versionNumbers();
  return std::to_string(major) + "." + std::to_string(minor);
}

std::vector<std::string> targets() {
  size_t count = 0;
  call("get_isa_count", &count);
  std::vector<std::string> names;
  for (size_t index = 0; index < count; ++index) {
    const char* name = nullptr;
    call("get_isa_name", index, &name);
    if (std::string_view(name).starts_with(targetPrefix)) names.emplace_back(name + targetPrefix.size());
  }
  return names;
}

Output run(Action action, const std::vector<Input>& inputs, const Job& job) {
  const Object given(releaseSet, "create_data_set");
  for (const Input& input : inputs) {
    const Object data(releaseData, "create_data", input.kind);
    setBytes(data.get(), input.bytes);
    call("set_data_name", data.get(), input.name.c_str());
    call("data_set_add", given.get(), data.get());
  }

  const Object settings("amd_comgr_destroy_action_info", "create_action_info");
  std::vector<const char*> options =
      collect(job.options, [](const std::string& word) { return word.c_str(); });
  call("action_info_set_language", settings.get(), job.isOpenCl2 ? 2 : 1);
  call("action_info_set_isa_name", settings.get(), (std::string(targetPrefix) + job.target).c_str());
  call("action_info_set_option_list", settings.get(), options.data(), options.size());
  call("action_info_set_logging", settings.get(), true);

  const Object withHeader(releaseSet, "create_data_set");
  if (job.precompiledHeader)
    call("do_action", numberOf(Action::AddPrecompiledHeaders), settings.get(), given.get(), withHeader.get());
  const Object made(releaseSet, "create_data_set");
  const Handle source = job.precompiledHeader ? withHeader.get() : given.get();
  const bool succeeded = tryCall("do_action", numberOf(action), settings.get(), source, made.get()) == 0;
  return {succeeded, joinedData(made.get(), DataKind::Log), joinedData(made.get(), factsOf(action).result)};
}

Metadata metadataOfTarget(const std::string& target) {
  const std::string name = std::string(targetPrefix) + target;
  return readMetadata(Object(releaseMetadata, "get_isa_metadata", name.c_str()).get());
}

Metadata metadataOfExecutable(std::string_view executable) {
  const Object data(releaseData, "create_data", DataKind::Executable);
  setBytes(data.get(), executable);
  return readMetadata(Object(releaseMetadata, "get_data_metadata", data.get()).get());
}

}  // namespace oclsp::comgr
