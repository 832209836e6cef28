"""AMD's and Intel's GPU compilers, with no OpenCL driver registered."""

import json
import re

import pytest

from support.drivers import BIN
from support.editor import HINT
from support.findings import expect_marked, findings
from support.offline import AMD, INTEL, OCLOC, REDUCTION, hungry_kernel

KERNEL = "kernel void run(global int *v) { v[0] = 1; }\n"


@pytest.fixture
def check(oclsp, offline):
    def run(*targets, flags=(), drivers=()):
        devices = [f"--device={target}" for target in targets]
        return oclsp("check", *devices, *flags, "--format", "json", drivers=drivers)
    return run


def lenses(editor):
    editor.settle()
    return [lens["command"]["title"] for lens in editor.request("textDocument/codeLens", editor.document())]


def test_the_targets_are_listed_with_their_products_and_only_on_request(oclsp, offline):
    table = oclsp("devices", "--offline", drivers=[]).stdout
    assert re.search(r"^amd@gfx1030 +comgr \d.*Radeon RX 6800", table, re.M)
    assert re.search(r"^intel@dg2 +ocloc \d.*Arc A750", table, re.M)
    listed = oclsp("devices", "--offline", "--format", "json", drivers=[]).json()["devices"]
    assert all(target["products"] and target["selector"] == target["name"] for target in listed)
    # Only a real device knows these.
    assert not {"CL_DEVICE_GLOBAL_MEM_SIZE", "CL_DEVICE_MAX_COMPUTE_UNITS"} & {
        name for target in listed for name in target["info"]}
    assert not [each for each in oclsp("devices", "--format=json").json()["devices"] if "products" in each]


@pytest.mark.parametrize("selector", ["auto", "all", "gpu", "amd", "intel", "gfx1030"])
def test_no_other_selector_matches_a_target(oclsp, offline, workspace, selector):
    workspace.write(KERNEL)
    outcome = oclsp("check", "--device", selector, drivers=[])
    assert outcome.status == 2 and "No OpenCL device was found" in outcome.stderr


def test_a_wrong_target_gets_the_choices(oclsp, offline, workspace):
    workspace.write(KERNEL)
    outcome = oclsp("check", "--device", "amd@gfx103", drivers=[])
    assert outcome.status == 2 and 'no target "amd@gfx103"' in outcome.stderr and AMD in outcome.stderr
    assert "amd@gfx900" not in outcome.stderr
    assert "amd@gfx900" in oclsp("check", "--device", "amd@navi", drivers=[]).stderr
    assert "amd@TARGET or intel@TARGET" in oclsp("check", "--device", "nvidia@sm_90").stderr


def test_a_sub_group_function_is_told_its_version(oclsp, offline, workspace):
    workspace.write("kernel void run(global int *v) { v[0] = sub_group_reduce_add(v[1]); }")
    assert "Add -cl-std=CL2.0" in oclsp("check", "--device", AMD, drivers=[]).stdout
    assert oclsp("check", "--device", AMD, "--options=-cl-std=CL2.0", drivers=[]).status == 0


def test_a_target_in_the_check_counts_among_the_devices_that_have_a_feature(oclsp, offline, workspace):
    workspace.write("kernel void run(global half *v) { v[0] = v[1] * v[2]; }")
    assert "`oclsp devices --offline`" in oclsp("check", drivers="pocl").stdout
    assert f"available on {AMD}" in oclsp("check", "--device", "pocl", "--device", AMD, drivers="pocl").stdout


@pytest.mark.parametrize("key, selector", [("comgr", AMD), ("ocloc", INTEL)])
def test_a_compiler_that_cannot_be_loaded_says_what_to_install(oclsp, own_settings, workspace, key, selector):
    workspace.write(KERNEL)
    own_settings(libraries={key: str(workspace.write_file("../broken.so", "not a library"))})
    outcome = oclsp("check", "--device", selector, drivers=[])
    assert outcome.status == 2 and "broken.so" in outcome.stderr and f"Install {key}" in outcome.stderr
    assert re.search(f"warning +offline targets .*broken.so.*Install {key}", oclsp("doctor").stdout)


def test_the_doctor_is_content_with_targets_alone(oclsp, offline, workspace):
    workspace.write_file("oclsp.json", json.dumps({"devices": [AMD, INTEL]}))
    outcome = oclsp("doctor", drivers=[])
    assert outcome.status == 0 and f"kernels are checked on {INTEL}" in outcome.stdout
    assert len(re.findall(r"^ok +offline targets +(comgr|ocloc) .* targets$", outcome.stdout, re.M)) == 2


def test_mistakes_are_placed_while_typing_and_on_saving(edit, target):
    editor = edit(REDUCTION, open=["scale.h", "main.cl"], drivers=[], settings={"devices": [target]})
    editor.expect_marked()
    editor.replace("scale.h", "x * 3.25f", "x * @{gian@}")
    assert "undeclared identifier 'gian'" in editor.expect_marked("scale.h")[0]["message"]
    editor.replace("scale.h", "gian", "3")

    editor.replace("main.cl", "4660", "missing()")
    editor.replace("main.cl", "kernel void fill", "int @{missing@}(void);\nkernel void fill")
    editor.save()
    assert "undefined" in editor.expect_marked("main.cl")[0]["message"]

    editor.replace("main.cl", "missing();", "1;")
    editor.replace("main.cl", "tile[256]", "tile[100000]")
    editor.save()
    assert editor.error_texts() == ["reduce"]
    assert re.search(r"local memory.*65536", editor.errors()[0]["message"])


def test_three_vendors_give_their_verdicts_side_by_side(check, workspace):
    workspace.write("""
        kernel void run(global float *v) {
          @{double@} wide = v[0];
          v[0] = @{gain@};
        }""")
    wide, gain = expect_marked(check("pocl", AMD, INTEL, drivers="pocl"), workspace)
    assert wide["devices"] == [INTEL] and f"[only on {INTEL} (offline: ocloc" in wide["message"]
    assert "cl_khr_fp64" in wide["message"] and len(gain["devices"]) == 3


def test_macros_and_hovers_are_the_targets_own(edit, offline):
    editor = edit("""
        #if defined(__gfx1030@^__) && __AMDGCN_WAVEFRONT@^_SIZE != 32 || !__IMAGE_SUPPORT__
        #error wrong macros
        #endif
        #ifdef cl_intel_sub@^groups
        #endif
        ker@^nel void r@^un(lo@^cal int *v) { v[0] = 1; }
        """, drivers=[], settings={"devices": [AMD, INTEL]})
    editor.expect_marked()
    assert "`__gfx1030__` = `1`" in editor.hover(cursor=0)
    assert "`32`" in editor.hover(cursor=1)
    assert re.search(r"gfx1030.*\n- Not supported\n\n.*dg2.*\n- Supported", editor.hover(cursor=2))
    device = editor.hover(cursor=3)
    assert "Radeon RX 6800" in device and "Arc A750" in device and "64 KiB local" in device
    assert "compute units" not in device and "global" not in device.split("gfx1030")[1]
    kernel = editor.hover(cursor=4)
    assert re.search(r"offline\\?: comgr", kernel) and re.search(r"offline\\?: ocloc", kernel)
    assert "Occupancy: 16 of 16 waves" in kernel and kernel.count("`local int* v`") == 2
    assert editor.hover(cursor=5).count("64 KiB for each work-group") == 2


def test_units_are_linked(check, workspace, target):
    workspace.write("""
        //@ oclsp.json
        {"programs": [{"files": ["main.cl", "twice.cl"], "link": true}]}
        //@ twice.cl
        int twice(int x) { return 2 * x; }
        //@ main.cl
        int twice(int x);
        int missing(void);
        int uncalled(void) { return missing(); }
        kernel void run(global int *v) { v[0] = twice(v[1]); }
        """)
    outcome = check(target, flags=["--resources"])
    assert outcome.status == 0 and [kernel["name"] for kernel in outcome.json()["kernels"]] == ["run"]
    workspace.write_file("main.cl", "int twice(int x) { return x; }\n" + KERNEL)
    assert ["twice" in found["message"] for found in findings(check(target))] == [True]


def test_a_host_says_how_to_build_and_its_strings_are_checked(check, workspace, target):
    workspace.write('''
        //@ tile.cl
        kernel void tile(global int *v) { v[0] = TILE; }
        //@ host.py
        import pyopencl as cl
        cl.Program(context, open("tile.cl").read()).build("-DTILE=8")
        cl.Program(context, """
            kernel void run(global int *v) { v[0] = @{gian@}; }""").build()
        ''')
    expect_marked(check(target), workspace)


def test_a_refused_option_and_too_large_a_work_group_are_named(check, workspace, target):
    workspace.write("kernel __attribute__((reqd_work_group_size(64, 64, 1))) void run(void) {}\n")
    outcome = check(target, flags=["--options=-cl-nv-verbose"])
    assert outcome.status == 2 and "refuses the build option '-cl-nv-verbose'" in outcome.stdout
    [error] = findings(check(target))
    assert "4096" in error["message"] and "1024" in error["message"]


def test_a_crash_of_the_compiler_is_not_the_users_mistake(check, workspace, target):
    workspace.write("#pragma clang __debug crash\n" + KERNEL)
    outcome = check(target)
    assert outcome.status == 2 and "crashed" in findings(outcome)[0]["message"]


def test_a_target_on_a_remote(oclsp, offline, own_settings, workspace):
    own_settings(remotes={"box": ["env", f"LD_LIBRARY_PATH={OCLOC.parent}", str(BIN / "oclsp-driver")]})
    workspace.write("kernel void run(global int *v) { v[0] = @{gian@}; }")
    outcome = oclsp("check", f"--device=box:{AMD}", f"--device=box:{INTEL}", "--format=json", drivers=[])
    assert expect_marked(outcome, workspace)[0]["devices"] == [AMD, INTEL]
    assert f"box:{INTEL}" in oclsp("devices", "--offline", drivers=[]).stdout


def test_an_editor_lists_and_picks_targets(edit, offline):
    editor = edit(KERNEL)
    targets = {each["selector"]: each for each in editor.execute("oclsp.listOfflineTargets")["devices"]}
    assert "Radeon" in targets[AMD]["products"] and not targets[AMD]["inUse"]
    editor.execute("oclsp.selectDevices", "auto", AMD)
    assert editor.settle()["devices"][1]["label"] == f"{AMD} (offline)"
    assert [each["inUse"] for each in editor.execute("oclsp.listDevices")["devices"]] == [True, True]


def test_the_lens_shows_the_change_since_the_last_save(edit, offline):
    editor = edit(hungry_kernel(8), drivers=[], settings={"devices": [AMD]})
    [first] = lenses(editor)
    few = re.match(r"(\d+) registers.* occupancy 16 of 16 .* on amd@gfx1030 \(offline: comgr \d", first)[1]

    editor.replace("main.cl", "COUNT = 8", "COUNT = 24")
    [unsaved] = lenses(editor)
    more = re.match(rf"{few} → (\d+) registers.* occupancy 16 → \d+ of 16 \(registers\)", unsaved)[1]
    assert int(more) > int(few) and "older build" not in unsaved
    editor.save()
    assert lenses(editor) == [unsaved]

    editor.replace("main.cl", "COUNT = 24", "COUNT = 8")
    assert lenses(editor)[0].startswith(f"{more} → {few} registers")
    editor.replace("main.cl", "COUNT = 8", "COUNT = gian")
    assert "older build" in lenses(editor)[0]


def test_a_kernel_that_spills_gets_a_hint(edit, target):
    editor = edit(KERNEL + hungry_kernel(80, "@{hungry@}"), drivers=[], settings={"devices": [target]})
    [hint] = editor.expect_marked(severity=HINT)
    assert editor.diagnostics() == [hint] and hint["code"] == "register-spill" and "spills" in hint["message"]
    assert ["spilled" in lens for lens in lenses(editor)] == [False, True]


def test_local_memory_can_be_what_limits_occupancy(check, workspace):
    workspace.write(REDUCTION.replace("tile[256]", "tile[16000]"))
    kernels = check("amd@gfx900", flags=["--resources"]).json()["kernels"]
    assert [kernel["occupancy"].get("limitedBy") for kernel in kernels] == ["local memory", None]


@pytest.mark.full
def test_darktable_has_no_error(oclsp, corpus, target):
    options = "-cl-std=CL1.2"
    outcome = oclsp("check", "--device", target, "--options", options, "--format=json", drivers=[],
                    cwd=corpus / "darktable", timeout=1200)
    assert (outcome.status, findings(outcome)) == (0, [])


def test_the_media_functions_of_amd_build_for_each_width(check, workspace):
    workspace.write("""
        #pragma OPENCL EXTENSION cl_amd_media_ops : enable
        #pragma OPENCL EXTENSION cl_amd_media_ops2 : enable
        kernel void run(global uint *u, global uint4 *v, global int2 *i, global float4 *f, global ulong *l) {
          u[0] = amd_bitalign(u[1], u[2], 8) + amd_bfm(u[3], u[4]) + amd_pack(f[0]);
          u[5] = amd_sad4(v[0], v[1], 1);
          v[2] = amd_bytealign(v[3], v[4], v[5]) + amd_bfe(v[6], v[7], v[8]) + amd_sadw(v[0], v[1], v[9]);
          i[0] = amd_bfe(i[1], v[0].xy, v[0].zw) + amd_min3(i[2], i[3], i[4]);
          f[1] = amd_median3(f[2], f[3], amd_unpack2(v[1]));
          l[0] = amd_mqsad(l[1], u[6], l[2]);
        }
        """)
    outcome = check(AMD)
    assert outcome.status == 0 and findings(outcome) == []


def test_a_function_that_is_only_inline_gets_its_cure_and_no_code(oclsp, offline, workspace):
    workspace.write("inline int twice(int x) { return 2 * x; }\n" + KERNEL.replace("1", "twice(v[1])"))
    flags = ["--device", AMD, "--options=-cl-opt-disable", "main.cl"]
    outcome = oclsp("check", *flags, drivers=[])
    assert outcome.status == 1 and "write `static inline`" in outcome.stdout
    assert oclsp("code", *flags, drivers=[]).status == 1
