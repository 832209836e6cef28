// Landlock decides which files may be written. A seccomp filter refuses the calls that Landlock does not
// cover, or covers only in recent kernels.
#include "base/os/confinement.hpp"

#ifdef __linux__

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <string_view>

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/landlock.h>
#include <linux/sockios.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/os/files.hpp"
#include "base/os/native.hpp"
#include "base/os/process.hpp"
#include "base/os/shared_library.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

/// How the names in /dev begin that compilers and the drivers of accelerators open. The rest of that folder
/// has terminals, disks and other programs' shared memory.
constexpr auto deviceNodes = std::to_array<std::string_view>(
    {"null",    "zero", "full",   "random", "urandom", "dri",   "accel", "dma_heap",
     "kfd",     "dxg",  "nvidia", "nvgpu",  "nvhost",  "nvmap", "mali",  "kgsl",
     "galcore", "pvr",  "ion",    "ump",    "vchiq",   "vcio",  "vcsm"});

// Rights that are newer than the headers of some systems, and the version of Landlock that brought each.
constexpr uint64_t rightToMove = uint64_t{1} << 13U;
constexpr long versionWithMove = 2;
constexpr uint64_t rightToTruncate = uint64_t{1} << 14U;
constexpr long versionWithTruncate = 3;

// The numbers are the same on every processor, and older C libraries do not name them.
constexpr long createRuleset = 444;
constexpr long addRule = 445;
constexpr long restrictSelf = 446;

// libseccomp is loaded at run time, so that the helpers start without it. These hide its functions.
decltype(&::seccomp_init) seccomp_init = nullptr;
decltype(&::seccomp_release) seccomp_release = nullptr;
decltype(&::seccomp_load) seccomp_load = nullptr;
decltype(&::seccomp_rule_add_array) seccomp_rule_add_array = nullptr;
decltype(&::seccomp_syscall_resolve_name) seccomp_syscall_resolve_name = nullptr;

bool loadSeccomp() {
  const std::string library = "libseccomp.so.2";
  return loadLibrary(library).empty() && importFunction(seccomp_init, "seccomp_init", library) &&
         importFunction(seccomp_release, "seccomp_release", library) &&
         importFunction(seccomp_load, "seccomp_load", library) &&
         importFunction(seccomp_rule_add_array, "seccomp_rule_add_array", library) &&
         importFunction(seccomp_syscall_resolve_name, "seccomp_syscall_resolve_name", library);
}

std::string failureOf(std::string_view what, int error) {
  return std::string(what) + ": " + std::strerror(error);
}

/// The rights to change files that the running kernel knows.
uint64_t writingRights(long version) {
  return LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
         LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
         LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK |
         LANDLOCK_ACCESS_FS_MAKE_SYM | (version >= versionWithMove ? rightToMove : 0) |
         (version >= versionWithTruncate ? rightToTruncate : 0);
}

std::string limitWriting(std::vector<Path> writable) {
  const long version = syscall(createRuleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  if (version < 0) return failureOf("the kernel offers no Landlock, which came with Linux 5.13", errno);
  const landlock_ruleset_attr handled{.handled_access_fs = writingRights(version)};
  const Descriptor rules(static_cast<int>(syscall(createRuleset, &handled, sizeof handled, 0)));
  if (rules.get() < 0) return failureOf("Landlock cannot be set up", errno);

  const uint64_t toFiles = handled.handled_access_fs & (LANDLOCK_ACCESS_FS_WRITE_FILE | rightToTruncate);
  const auto allow = [&rules](const Path& path, uint64_t rights) {
    Descriptor target(open(path.str().c_str(), O_PATH | O_CLOEXEC));
    const landlock_path_beneath_attr rule{.allowed_access = rights, .parent_fd = target.get()};
    syscall(addRule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    return target;
  };
  const std::string further = environmentVariable("OCLSP_WRITABLE").value_or("");
  for (const std::string_view path : split(further, ':')) writable.emplace_back(path);
  for (const Path& path : writable) allow(path, isFolder(path) ? handled.handled_access_fs : toFiles);
  for (FolderReader devices(Path("/dev")); const auto entry = devices.next();) {
    const auto beginsName = [&entry](std::string_view start) {
      return entry->path.fileName().starts_with(start);
    };
    if (std::ranges::any_of(deviceNodes, beginsName)) allow(entry->path, toFiles);
  }
  // NVIDIA's driver names its threads here. The descriptor stays open, or procfs may forget the folder and
  // the rule with it.
  allow(Path("/proc/self/task"), toFiles).release();

  if (syscall(restrictSelf, rules.get(), 0) == 0) return {};
  return failureOf("Landlock cannot be turned on", errno);
}

/// Allows every system call but those that are named to it.
class CallFilter {
 public:
  using Names = std::initializer_list<const char*>;
  using Conditions = std::initializer_list<scmp_arg_cmp>;

  /// Makes the calls return `error` and do nothing if all the conditions hold. Calls that this processor
  /// lacks are passed over.
  void refuse(Names names, int error, Conditions conditions = {}) {
    for (const char* name : names) refuse(seccomp_syscall_resolve_name(name), error, conditions);
  }

  void refuse(int call, int error, Conditions conditions = {}) {
    if (call == __NR_SCMP_ERROR || status_ != 0) return;
    status_ = seccomp_rule_add_array(filter_.get(), SCMP_ACT_ERRNO(error), call,
                                     static_cast<unsigned>(conditions.size()), conditions.begin());
  }

  std::string load() const {
    const int status = status_ != 0 ? status_ : seccomp_load(filter_.get());
    return status == 0 ? "" : failureOf("a seccomp filter cannot be installed", -status);
  }

 private:
  std::unique_ptr<void, void (*)(scmp_filter_ctx)> filter_{seccomp_init(SCMP_ACT_ALLOW), seccomp_release};
  int status_ = 0;
};

/// The kernel reads only the lower half of an `int` argument, so the mask leaves the upper half out.
scmp_arg_cmp argumentIs(unsigned index, uint64_t value, uint64_t mask = UINT32_MAX) {
  return {index, SCMP_CMP_MASKED_EQ, mask, value};
}

scmp_arg_cmp argumentIsNot(unsigned index, uint64_t value) {
  return {index, SCMP_CMP_NE, value, 0};
}

/// NVIDIA's driver makes a local socket that it never connects. A datagram needs no connection to be sent.
void refuseNetwork(CallFilter& filter) {
  constexpr uint64_t typeMask = 0xF;
  filter.refuse({"socket", "socketpair"}, EACCES, {argumentIsNot(0, AF_UNIX)});
  for (const int type : {SOCK_DGRAM, SOCK_RAW})
    filter.refuse({"socket", "socketpair"}, EACCES, {argumentIs(1, type, typeMask)});
  filter.refuse({"connect", "accept", "accept4"}, EACCES);
}

void refuseOtherProcesses(CallFilter& filter) {
  const auto self = static_cast<uint64_t>(getpid());
  filter.refuse({"kill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"}, EPERM, {argumentIsNot(0, self)});
  filter.refuse({"tkill", "pidfd_send_signal", "pidfd_getfd", "ptrace", "process_vm_writev"}, EPERM);
  // The kernel signals the owner of a descriptor, a process that passes its limits, and those on a terminal.
  for (const int command : {F_SETOWN, F_SETOWN_EX})
    filter.refuse({"fcntl", "fcntl64"}, EPERM, {argumentIs(1, command)});
  for (const int request : {FIOSETOWN, SIOCSPGRP, TIOCSTI, TIOCLINUX})
    filter.refuse({"ioctl"}, EPERM, {argumentIs(1, request)});
  filter.refuse({"prlimit64"}, EPERM, {argumentIsNot(0, 0), argumentIsNot(2, 0)});
  // What stays in the process group ends with the helper.
  filter.refuse({"setsid", "setpgid"}, EPERM);
  filter.refuse({"msgsnd", "msgctl", "mq_open", "mq_unlink", "add_key", "request_key", "keyctl"}, EPERM);
}

void refuseOtherChangesToFiles(CallFilter& filter) {
  // Linkers and std::filesystem set these on their own output, and need only hear that it worked.
  filter.refuse({"chmod", "fchmod", "fchmodat", "chown", "chown32", "fchown", "fchown32", "fchownat",
                 "lchown", "lchown32", "utime", "utimes", "futimesat", "utimensat", "utimensat_time64"},
                0);
  filter.refuse({"setxattr", "fsetxattr", "lsetxattr", "removexattr", "fremovexattr", "lremovexattr"},
                ENOTSUP);
  for (const uint64_t request : {FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR})
    filter.refuse({"ioctl"}, EPERM, {argumentIs(1, request)});
  // Before Linux 6.2, Landlock lets a file be emptied without being opened for writing.
  filter.refuse({"truncate", "truncate64"}, EACCES);
  for (const uint64_t mode : {O_RDONLY, O_ACCMODE}) {
    filter.refuse({"open"}, EACCES, {argumentIs(1, mode | O_TRUNC, O_ACCMODE | O_TRUNC)});
    filter.refuse({"openat"}, EACCES, {argumentIs(2, mode | O_TRUNC, O_ACCMODE | O_TRUNC)});
  }
  // These do the same out of a filter's sight. Libraries fall back on the older calls.
  filter.refuse({"openat2", "io_uring_setup"}, ENOSYS);
  // fchmodat2, setxattrat, removexattrat and file_setattr, which libseccomp 2.5 cannot name.
  for (const int call : {452, 463, 466, 469}) filter.refuse(call, ENOSYS);
}

/// Root, as in a container, keeps only its right to read files of any owner. Landlock still limits writing.
void dropCapabilities() {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  syscall(SYS_capget, &header, sets.data());
  const uint32_t kept = sets[0].effective & CAP_TO_MASK(CAP_DAC_OVERRIDE);
  sets = {{{.effective = kept, .permitted = kept}}};
  syscall(SYS_capset, &header, sets.data());
}

}  // namespace

std::string confineProcess(const std::vector<Path>& writableFolders) {
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  dropCapabilities();
  const std::string files = limitWriting(writableFolders);
  if (!loadSeccomp()) return files.empty() ? "libseccomp.so.2 is not installed" : files;
  CallFilter filter;
  refuseNetwork(filter);
  refuseOtherProcesses(filter);
  refuseOtherChangesToFiles(filter);
  const std::string calls = filter.load();
  return files.empty() ? calls : files;
}

}  // namespace oclsp

#else

std::string oclsp::confineProcess(const std::vector<Path>&) {
  return "oclsp can confine its helpers only on Linux";
}

#endif
