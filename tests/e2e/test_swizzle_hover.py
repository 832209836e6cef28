"""A hover on a vector's lanes."""

from support.symbols import ask, settled

SWIZZLES = {
    "v.@^xyz": ("float3 .xyz", "Lanes 0, 1 and 2 of `float4`."),
    "v.@^w": ("float .w", "Lane 3 of `float4`."),
    "v.@^xx": ("float2 .xx", "cannot be assigned to"),
    "v.@^bgra": ("Lanes 2, 1, 0 and 3", "Needs OpenCL C 3.0"),
    "p[1].@^s0F": ("uchar2 .s0F", "Lanes 0 and 15 of `uchar16`."),
    "p->@^S9": ("uchar .S9",),
    "p[0].@^even": ("uchar8 .even", "Lanes 0, 2, 4, 6, 8, 10, 12 and 14"),
    "p[0].lo.@^hi": ("uchar4 .hi", "Lanes 4, 5, 6 and 7 of `uchar8`."),
    "cell.at.@^hi": ("int2 .hi", "the last value is undefined"),
    "cell.at.@^lo": ("Lanes 0 and 1 of `int3`.",),
    "fmax(v, 0.0f).@^odd": ("Lanes 1 and 3 of `float4`.",),
    "SAME((v + v).@^zw)": ("float2 .zw",),
    "cell.at.@^w": ("the lanes of `int3` are 0 to 2",),
    "v.@^xyzwx": ("names 5 lanes",),
    "cell.@^x": ("long x",),
}


def test_a_swizzle_tells_its_type_and_lanes(edit):
    editor = settled(edit("""
        #define SAME(x) (x)
        typedef float4 colour;
        typedef struct { int3 at; long x; } Cell;
        void run(colour v, global uchar16 *p, Cell cell) {
        """ + "".join(f"{swizzle};\n        " for swizzle in SWIZZLES) + "}", drivers=[]))
    for cursor, (swizzle, phrases) in enumerate(SWIZZLES.items()):
        hover = editor.hover(cursor=cursor)
        assert all(phrase in hover for phrase in phrases) and "---" not in hover, f"{swizzle}: {hover}"
    assert editor.text_in("main.cl", ask(editor, "hover")["range"]) == "xyz"


def test_other_names_are_no_swizzles(edit):
    editor = settled(edit("void run(float4 v) { @^xy; unknown.@^xy; v.@^xg; } // v.@^xy", drivers=[]))
    assert [editor.hover(cursor=cursor) for cursor in range(4)] == [""] * 4
