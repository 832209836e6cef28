#include "lsp/record/journal.hpp"

#include <charconv>
#include <optional>
#include <set>
#include <span>

#include "base/serialize.hpp"
#include "driver/record/events.hpp"

namespace oclsp {
namespace {

using Fields = std::span<const std::string_view>;

std::optional<std::vector<std::string_view>> takeEvent(std::string_view& bytes) {
  std::vector<std::string_view> fields;
  while (!bytes.starts_with('\n')) {
    size_t size = 0;
    const auto [end, error] = std::from_chars(bytes.data(), bytes.data() + bytes.size(), size);
    bytes.remove_prefix(static_cast<size_t>(end - bytes.data()));
    if (error != std::errc() || !bytes.starts_with(':') || size >= bytes.size()) return std::nullopt;
    fields.push_back(bytes.substr(1, size));
    bytes.remove_prefix(size + 1);
  }
  bytes.remove_prefix(1);
  return fields;
}

class Replay {
 public:
  void apply(std::string_view kind, std::string_view process, std::string_view handle, Fields details) {
    process_ = process;
    if (kind == journal::loaded) {
      journal_.layerLoaded = true;
    } else if (kind == journal::source && !details.empty()) {
      create(handle, {details[0]});
    } else if (kind == journal::binary) {
      create(handle, {});
      ++journal_.binaryCount;
    } else if ((kind == journal::build || kind == journal::compile) && details.size() >= 3) {
      compile(handle, details, kind == journal::compile);
    } else if (kind == journal::link && !details.empty()) {
      link(handle, details[0], details.subspan(1));
    } else if (kind == journal::failed) {
      if (const auto program = find(handle).program) journal_.programs[*program].failed = true;
    } else if (kind == journal::device) {
      journal_.foundDevice = true;
    } else if (kind == journal::untracked && !details.empty()) {
      journal_.untracked = details[0];
    } else if (kind == journal::overflow) {
      journal_.lostFaults = true;
    } else if (!details.empty()) {
      applyToCalls(kind, handle, details);
    }
  }

  Journal finish() && {
    for (const size_t index : linked_) journal_.programs[index].units.clear();
    std::erase_if(journal_.programs, [](const HostProgram& program) { return program.units.empty(); });
    for (auto& [key, suspect] : suspects_) journal_.faults.push_back(std::move(suspect));
    return std::move(journal_);
  }

 private:
  struct Object {
    std::optional<std::string_view> source;
    /// Its latest build.
    std::optional<size_t> program;
    std::shared_ptr<const SourceCall> origin;
  };

  void applyToCalls(std::string_view kind, std::string_view handle, Fields details) {
    if (kind == journal::created) {
      Object object = find(handle);
      object.origin =
          std::make_shared<SourceCall>(deserialize<SourceCall>(details[0]).value_or(SourceCall()));
      create(handle, object);
    } else if (kind == journal::launch) {
      if (auto launch = deserialize<KernelLaunch>(details[0]))
        journal_.launches.push_back({std::move(*launch), unitsOf(handle)});
    } else if (details.size() >= 2) {
      applyToFault(kind, details[0], details[1]);
    }
  }

  void applyToFault(std::string_view kind, std::string_view id, std::string_view detail) {
    const auto known = faults_.find(id);
    if (kind == journal::suspect) {
      suspects_[{process_, id}] = faultFrom(detail, CallEnd::NeverReturned);
    } else if (kind == journal::returned) {
      const auto suspect = suspects_.find({process_, id});
      if (suspect == suspects_.end()) return;
      suspect->second.end = CallEnd::Succeeded;
      // One that has failed is reported as that.
      if (detail.empty()) suspects_.erase(suspect);
    } else if (known != faults_.end()) {
      HostFault& fault = journal_.faults[known->second];
      fault.count += kind == journal::fault || kind == journal::repeated ? 1 : 0;
      fault.followed = fault.followed || kind == journal::followed;
      fault.recovered = kind == journal::recovered;
    } else if (kind == journal::fault) {
      faults_[id] = journal_.faults.size();
      journal_.faults.push_back(faultFrom(detail, CallEnd::Failed));
    }
  }

  HostFault faultFrom(std::string_view bytes, CallEnd end) {
    HostFault fault{.call = deserialize<CallFault>(bytes).value_or(CallFault()), .end = end};
    if (fault.call.program) fault.units = unitsOf(std::to_string(*fault.call.program));
    return fault;
  }

  std::vector<HostUnit> unitsOf(std::string_view handle) {
    const Object object = find(handle);
    if (object.program) return journal_.programs[*object.program].units;
    if (!object.source) return {};
    return {{.source = *object.source, .origin = object.origin}};
  }

  void create(std::string_view handle, const Object& object) {
    objects_[{process_, handle}] = object;
    latest_[handle] = object;
  }

  /// A handle that a process did not create came to it through fork.
  Object find(std::string_view handle) {
    const auto own = objects_.find({process_, handle});
    if (own != objects_.end()) return own->second;
    const auto inherited = latest_.find(handle);
    return inherited != latest_.end() ? inherited->second : Object();
  }

  void compile(std::string_view handle, Fields details, bool needsLink) {
    const std::optional<std::string_view> source = find(handle).source;
    if (!source) return;
    HostUnit unit{*source, {}, details[0], details[1], details[2], find(handle).origin};
    for (size_t i = 3; i + 1 < details.size(); i += 2) {
      if (const auto header = find(details[i + 1]).source) unit.headers.try_emplace(details[i], *header);
    }
    create(handle, {source, journal_.programs.size(), unit.origin});
    journal_.programs.push_back({.units = {std::move(unit)}, .incomplete = needsLink});
  }

  void link(std::string_view handle, std::string_view options, Fields inputs) {
    HostProgram linked{.linkOptions = options};
    for (const std::string_view input : inputs) {
      const std::optional<size_t> index = find(input).program;
      if (!index) {
        linked.incomplete = true;
        continue;
      }
      const HostProgram& part = journal_.programs[*index];
      linked.units.insert(linked.units.end(), part.units.begin(), part.units.end());
      // A compiled unit is incomplete only until it is linked, but a library keeps its unknown parts.
      linked.incomplete = linked.incomplete || (part.incomplete && !find(input).source);
      linked_.insert(*index);
    }
    create(handle, {std::nullopt, journal_.programs.size()});
    journal_.programs.push_back(std::move(linked));
  }

  Journal journal_;
  std::string_view process_;
  std::map<std::pair<std::string_view, std::string_view>, Object> objects_;
  std::map<std::string_view, Object> latest_;
  std::set<size_t> linked_;
  /// By id. Processes that make the same mistake give it the same one.
  std::map<std::string_view, size_t> faults_;
  std::map<std::pair<std::string_view, std::string_view>, HostFault> suspects_;
};

}  // namespace

Journal parseJournal(std::string_view bytes) {
  Replay replay;
  bool truncated = false;
  while (!bytes.empty() && !truncated) {
    const auto fields = takeEvent(bytes);
    truncated = !fields || fields->size() < 3;
    if (!truncated) replay.apply((*fields)[0], (*fields)[1], (*fields)[2], Fields(*fields).subspan(3));
  }
  Journal journal = std::move(replay).finish();
  journal.truncated = truncated;
  return journal;
}

}  // namespace oclsp
