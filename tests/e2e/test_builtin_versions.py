"""What the built-ins need, as the OpenCL C specification has it."""

import pytest
from support.symbols import ask, settled


@pytest.fixture
def offered(edit):
    """offered(version, *names) gives those of the names that completion offers."""
    def run(version, *names, drivers=()):
        source = "void f(void) {\n" + "".join(f"  {name}@^;\n" for name in names) + "}"
        editor = settled(edit(source, drivers=drivers, settings={"options": f"-cl-std=CL{version}"}))
        return [name for cursor, name in enumerate(names)
                if any(item["label"] == name and "data" in item
                       for item in ask(editor, "completion", cursor=cursor)["items"])]
    return run


def test_what_each_needs(start):
    editor = start(drivers=[])
    needs = {
        "OpenCL C 1.1 or later": "maxmag minmag CL_VERSION_1_0 CL_VERSION_1_1 vload3 as_int3 convert_int3",
        "OpenCL C 1.1 or later.": "vstore_half3_rte",
        "OpenCL C 1.1 with": "CLK_Rx CLK_RGx CLK_RGBx CLK_ADDRESS_MIRRORED_REPEAT convert_double3",
        "OpenCL C 3.1 or later": "CL_VERSION_3_1 bit_reverse bitfield_insert dot_4x8packed_ss_int",
        "OpenCL C 3.1 or later, or": "sub_group_shuffle sub_group_shuffle_up sub_group_clustered_rotate",
        "OpenCL C 3.1 with": "dot_acc_sat",
        "OpenCL C 2.0 with": "image2d_depth_t image2d_array_depth_t CLK_DEPTH",
        "`cl_intel_subgroups_short`, or": "intel_sub_group_block_read_ui intel_sub_group_block_write_ui4",
        "`cl_intel_subgroups`.": "intel_sub_group_block_read intel_sub_group_block_write4",
    }
    says = {f"Needs {need}": names for need, names in needs.items()}
    says |= {"OpenCL C 1.1": "clamp min max", "`convert_uchar(300)` is 44": "convert_uchar",
             "A reserved word": "generic __generic"}
    for phrase, names in says.items():
        for name in names.split():
            item = editor.request("completionItem/resolve", {"label": name, "data": True})
            assert phrase in item["documentation"]["value"], name


def test_completion_follows_the_version(offered):
    names = ["CL_VERSION_3_1", "CL_VERSION_3_0", "generic"]
    assert offered("3.0", *names) == names[1:2]
    assert offered("3.1", *names) == names[:2]


def test_a_device_with_opencl_c_3_1(offered):
    names = ["CL_VERSION_3_1", "bit_reverse", "sub_group_rotate", "dot_4x8packed_uu_uint"]
    assert offered("3.1", *names, drivers="intel") == names
