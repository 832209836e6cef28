"""What oclsp finds by reading a kernel. All samples are model-written."""

from support.findings import expect_marked, findings
from support.kernels import BARRIER, PRODUCT, REDUCTION, STENCIL, body, changed, without


def lints(oclsp, workspace, sources, **options):
    """Checks the sources as files of their own. Returns the warnings, which must be the marked ones."""
    workspace.write("".join(f"//@ {name.replace(' ', '_')}.cl\n{text}\n" for name, text in sources.items()))
    outcome = oclsp("check", "--no-link", "--format", "json", **options)
    assert findings(outcome) == [] and outcome.status == 0
    return expect_marked(outcome, workspace, "warning")


def expect(oclsp, workspace, code, sources):
    found = lints(oclsp, workspace, sources)
    assert len(found) >= len(sources) and {each["code"] for each in found} == {code}
    return found


def test_right_kernels_give_no_warning(oclsp, workspace, driver):
    assert lints(oclsp, workspace, {"a": REDUCTION, "b": PRODUCT, "c": STENCIL}, drivers=driver) == []


def test_right_but_tricky_kernels_give_no_warning(oclsp, workspace):
    tasks = {"single task": "kernel void run(global int *v) { v[0] += 1; }",
             "one for each group": "kernel void run(global int *v) { v[get_group_id(0)] += 1; }",
             "one column": """kernel void run(global int *v, local int *s) {
                 s[get_local_id(1)] = v[get_local_id(0) + 99 * get_global_id(1)]; }""",
             "a row for each group": """kernel void run(global int *v, local int *s, int rows) {
                 if (get_global_id(1) >= rows) return;
                 s[get_local_id(0)] = 1; barrier(CLK_LOCAL_MEM_FENCE); v[get_global_id(1)] = s[0]; }"""}
    assert lints(oclsp, workspace, tasks | {name: body(text) for name, text in {
        "own element": "s[me] = v[id]; s[me] *= 2; v[id] = s[me];",
        "two halves": "s[me] = 1; s[me + 64] = 2; v[id] = s[me] + s[me + 64];",
        "own rows": "for (int i = 0; i < 4; i++) s[me * 4 + i] = i; v[id] = s[me * 4 + (w[id] & 3)];",
        "strided": f"for (int i = me; i < 256; i += 64) {{ s[i] = v[i]; {BARRIER} v[id] = s[i]; }}",
        "argument": f"if (n > 3) {{ s[me] = 1; {BARRIER} v[id] = s[0]; }}",
        "group": f"if (get_group_id(0) >= n || w[get_group_id(0)] == 0) return; {BARRIER}",
        "start of the group": f"if (id - me >= n) return; {BARRIER}",
        "group by division": f"if (id / 64 >= n) return; {BARRIER}",
        "shared flag": f"local int go; if (me == 0) go = w[0]; {BARRIER} if (go) {BARRIER}",
        "rejoined": f"for (int i = 0; i < n; i++) {{ if (v[id + i] > 0) break; }} {BARRIER}",
        "rejoined each time": f"for (int i = 0; i < n; i++) {{ {BARRIER} if (me > i) continue; v[id] = i; }}",
        "reset": f"int i = me; v[id] = i; for (i = 0; i < 4; i++) {BARRIER}",
        "one field": f"struct {{ int a, b; }} p; p.a = me; p.b = n; if (p.b) {BARRIER}",
        "one element": f"int2 p = (int2)(me, n); if (p.y > 2) {BARRIER}",
        "same flag twice": f"if (n & 1) s[me] = 1; if (n & 1) {BARRIER} if (n & 1) v[id] = s[me + 1];",
        "opposite flags": "if (w[0]) s[me] = 1; if (!w[0]) v[id] = s[me + 1];",
        "left together": "if (n) { if (w[0]) { s[me] = 1; return; } } v[id] = s[me + 1];",
        "ping pong": f"""local float *from = s, *to = s + get_local_size(0); from[me] = v[id]; {BARRIER}
            for (int d = 1; d < get_local_size(0); d *= 2) {{
              to[me] = from[me] + (me >= d ? from[me - d] : 0); {BARRIER}
              local float *t = from; from = to; to = t; }}
            v[id] = from[me];""",
        "a lane that is not followed": "if (me == 31 && n > 0) v[0] = id;",
        "bound of whole tiles": f"if (id < n / 256 * 256) {BARRIER}",
        "groups of one": "local int t[8]; for (int i = 0; i < 8; i++) t[i] = w[id + i]; v[id] = t[n];",
        "first alone": "if (id == 0) v[0] += 1;",
        "the others leave": "if (id) return; v[0] += 1;",
        "leader by flag": "bool leads = me == 0 && v[id] > 0; if (leads) w[get_group_id(0)] += 1;",
        "chosen by data": "if (id == w[0]) v[0] += 1;",
        "any finder": "if (v[id] > 3) w[0] = id;",
        "same value": "w[0] = n; w[1] = 1;",
        "atomic": "atomic_add(w, id);",
        "locked": "while (atomic_cmpxchg(w, 0, 1)) {} v[0] += 1; atomic_xchg(w, 0);",
        "own slot": "v[w[id]] += 1;",
        "both fences": "s[me] = 1; barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE); v[id] = s[0];",
        "read before write": f"s[me] = v[id + 1]; {BARRIER} v[id] = s[me];",
        "real double": "double d = v[id] * 0.5; v[id] = d * 0.5 + v[id];",
        "constant double": "float x = 1.0 / 3.0; v[id] = x * 0.5f + (float)(2.0 * 3.1);",
        "whole quotients": "v[id] = 8 / 2 * v[id] + n / 2; w[id] = 7 / 2;",
        "radius": "\n#define WIDTH 5\n v[id] -= WIDTH / 2;",
        "bits of a word": "int a[2]; a[0] = (a[0] & 0xFF00) | 1; w[id] = a[0] & 1;",
        "kept from the last round": """float p[2]; int last = -1;
            for (int i = 0; i < n; i++) { if (w[i] == last) p[0] += 1; else { p[0] = 0; last = w[i]; } }""",
        "own range": f"for (int i = 4 * id; i < 4 * id + n; i++) {BARRIER}",
        "over all work-items": f"for (int i = me; i < get_global_size(0); i += get_local_size(0)) {BARRIER}",
        "beside a table": f"s[me] = 1; {BARRIER} s[256 + me] = s[w[id]];",
        "counting down": "for (int i = 4; i--;) v[4 * id + i] = i + id;",
        "anonymous": """local struct { float a; struct { float b; }; } t[256];
            t[me].b = t[me ^ 1].a;""",
        "other elements": "global float4 *p = (global float4 *)v; p[id].w = length(p[id + 1].xyz);",
        "too large for a float": "v[id] = v[id] * 1e60 * 1e-60;",
        "double through a call": "double d = exp(-0.5 * v[id]); w[id] = d > 1;",
        "filled by a call": "float a[4]; vstore4(0.0f, 0, a); v[id] = a[1];",
    }.items()}) == []


def test_missing_barriers(oclsp, workspace):
    found = expect(oclsp, workspace, "missing-barrier", {
        "a filled": changed(REDUCTION, *without("filled"), "part[me + step]", "@{part[me + step]@}"),
        "b halved": changed(REDUCTION, *without("halved"), "part[me + step]", "@{part[me + step]@}"),
        "c fixed size": changed(REDUCTION, *without("filled"), "get_local_size(0) / 2", "128",
                                "part[me + step]", "@{part[me + step]@}"),
        "d filled": changed(PRODUCT, *without("filled"), "left[y][k]", "@{left[y][k]@}"),
        "e used": changed(PRODUCT, *without("used"), "left[y][x]", "@{left[y][x]@}"),
        "f": changed(STENCIL, *without("filled"), "line[me - 1]", "@{line[me - 1]@}"),
        "fence": body("s[me] = 1; mem_fence(CLK_LOCAL_MEM_FENCE); v[id] = @{s[me ^ 1]@};"),
        "broadcast": body("local int all; if (me == 0) all = n; w[id] = @{all@};"),
        "reversed": body("s[me] = v[id]; v[id] = @{s[get_local_size(0) - 1 - me]@};"),
        "size as argument": body("s[me] = v[id]; if (me < n / 2) v[id] = @{s[me + n / 2]@};"),
        "in place": body(f"s[me] = 1; {BARRIER} if (me > 0) @{{s[me]@}} += s[me - 1];"),
        "table": body("s[me] = v[me]; v[id] = @{s[w[id]]@};"),
        "histogram": body("local int h[256]; h[me] = 0; @{atomic_inc(&h[w[id]])@};"),
        "totals": body("atomic_inc((local int *)s + w[id]); if (me < n) v[id] = @{s[me]@};"),
        "large group": body("local float t[512]; t[me] = 1; if (me < 256) v[id] = @{t[me + 256]@};"),
        "inside the edge": """kernel void run(global int *v) { local int t[16][16];
            int x = get_local_id(0), y = get_local_id(1);
            if (x > 1 && y > 1) @{t[y][x]@} = t[y][x + 1]; }""",
        "in a function": body("s[me] = 1; v[id] = next(s, me);",
                              "float next(local float *p, int i) { return @{p[i + 1]@}; }"),
        "vectors": body("vstore4(1.0f, me, s); v[id] = @{vload4(me + 1, s)@}.x;"),
        "vector of ids": """kernel void run(global int *v) { local int t[8][8];
            int2 p = (int2)(get_local_id(0), get_local_id(1));
            t[p.y][p.x] = v[0]; v[p.x + 8 * p.y + 1] = @{t[p.x][p.y]@}; }""",
    })
    after_read, = [each for each in found if each["file"] == "e_used.cl"]
    assert "may still be reading" in after_read["message"]
    assert [note["line"] for note in after_read["notes"]] == [12]


def test_divergent_barriers(oclsp, workspace):
    marked = "@{barrier(CLK_LOCAL_MEM_FENCE)@};"
    found = expect(oclsp, workspace, "divergent-barrier", {
        "a return": changed(STENCIL, f"{BARRIER} // filled\n  if (id >= n) return;",
                            f"if (id >= n) return;\n  {marked}"),
        "branch": changed(REDUCTION, *without("halved"), "step];", "step]; " + marked),
        "guard": changed(PRODUCT, f"{BARRIER} // used", f"if (row < n && column < n) {marked}"),
        "first warp": body(f"if (me < 32) {marked}"),
        "any element": body(f"if (any((int2)(id, 0) >= n)) return; {marked}"),
        "data": body(f"if (v[id] > 0) {marked}"),
        "through variables": body(f"int a = 0; if (me & 1) a = 2; int b = a + n; if (b > 4) {marked}"),
        "trip count": body(f"for (int i = id; i < n; i += get_global_size(0)) {marked}"),
        "carried by a loop": body(f"int a = 0, b = 0; for (int i = 0; i < n; i++) {{ b = a; a = me; }}"
                                  f"if (b) {marked}"),
        "break": body(f"for (int i = 0; i < n; i++) {{ if (v[id + i] < 0) break; {marked} }}"),
        "next round": body(f"for (int i = 0; i < n; i++) {{ {marked} if (v[id + i] < 0) break; }}"),
        "continue": body(f"for (int i = 0; i < n; i++) {{ if (me > i) continue; {marked} }}"),
        "switch": body(f"switch (me) {{ case 0: case 1: {marked} break; default: v[id] = 1; }}"),
        "call": body("if (mine() > 2) @{wait()@};",
                     f"void wait(void) {{ {BARRIER} }} int mine(void) {{ return get_local_id(0); }}"),
        "out parameter": body(f"int a; ask(&a); if (a) {marked}",
                              "void ask(int *p) { *p = get_local_id(0); }"),
        "macro": body("if (me) @{SYNC()@};", "#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)"),
        "copy": body("if (me == 0) { event_t e = @{async_work_group_copy(s, v, 4, 0)@};"
                     "wait_group_events(1, &e); }"),
    })
    assert [note["message"] for note in found[0]["notes"]] == [
        "this condition differs between work-items", "so some return here, while others go on"]


def test_wrong_fences(oclsp, workspace):
    wrong = "@{barrier(CLK_GLOBAL_MEM_FENCE)@};"
    expect(oclsp, workspace, "wrong-fence", {
        "a": changed(REDUCTION, f"{BARRIER} // filled", wrong),
        "b": changed(REDUCTION, f"{BARRIER} // halved", wrong),
        "c": changed(PRODUCT, f"{BARRIER} // used", wrong),
        "d": changed(STENCIL, f"{BARRIER} // filled", "@{barrier(0)@};"),
        "global": body("v[id] = 1; @{barrier(CLK_LOCAL_MEM_FENCE)@}; w[id] = v[id ^ 1];"),
    })


def test_data_races(oclsp, workspace):
    expect(oclsp, workspace, "data-race", {name: body(text) for name, text in {
        "by all": "@{v[0]@} += v[id + 1];",
        "guarded": "if (id < n) @{*w@} = *w + 1;",
        "counting": "if (v[id] > 0) @{w[0]@}++;",
        "by each group": "if (me == 0) @{v[0]@} += w[get_group_id(0)];",
        "within a group": "@{v[get_group_id(0)]@} += w[id];",
        "local": "local int total; @{total@} += w[id];",
        "last wins": "@{v[0]@} = w[id];",
        "maximum": "if (w[id] > v[0]) @{v[0]@} = w[id];",
        "histogram": "@{w[(int)v[id]]@}++;",
        "in place": "@{v[id]@} = v[id + 1];",
    }.items()} | {"rows": """kernel void run(global float *sums, global float *m, int n) {
        @{sums[get_global_id(1)]@} += m[get_global_id(1) * n + get_global_id(0)]; }"""})


def test_double_literals(oclsp, workspace):
    expect(oclsp, workspace, "double-literal", {
        "a": changed(STENCIL, "0.5f", "@{0.5@}"),
        "chain": body("v[id] = v[id] * @{2.0@} + 1.0;"),
        "choice": body("v[id] = id < n ? @{0.5@} * v[id] : 0;"),
        "of a constant": body("v[id] *= sqrt(@{2.0@});"),
        "compound": body("v[id] *= -@{1e-3@};"),
        "constant": body("v[id] = sin(2 * @{M_PI@} * v[id]);"),
        "macro": body("v[id] = @{SCALE@} * v[id];", "#define SCALE 0.1"),
    })


def test_integer_division(oclsp, workspace):
    expect(oclsp, workspace, "integer-division", {
        "a": changed(STENCIL, "1.0f / 4", "@{1 / 4@}"),
        "brackets": body("v[id] = pow(v[id], (float)(@{1 / 3@}));"),
        "assigned": body("float third = @{4 / 3@}; v[id] = third;"),
        "constant": body("v[id] *= part;", "constant float part = @{1 / 2@};"),
        "with an integer": body("v[id] = @{1 / 2@} * n * v[id];"),
        "macro": body("v[id] = @{HALF@} * v[id];", "#define HALF (1 / 2)"),
    })


def test_sums_that_start_from_nothing(oclsp, workspace):
    expect(oclsp, workspace, "uninitialized", {name: body(f"{text} v[id] = 1;") for name, text in {
        "array": "int sums[4]; for (int i = 0; i < 4; i++) @{sums[i]@} += w[i]; w[id + 4] = sums[n];",
        "call": "float sum; for (int i = 0; i < n; i++) sum = fma(s[i], 2, @{sum@});",
        "element": "float2 sum; for (int i = 0; i < n; i++) @{sum.x@} += s[i];",
    }.items()})


def test_the_compilers_warnings_come_once_on_every_driver(oclsp, workspace, driver):
    workspace.write(changed(PRODUCT, "float total = 0;", """float total;
  int few[2] = {0, 1};
  c[row] = few[2];
  fabs(a[0]);
  printf("%d", 1.0f);""").replace("c[row] =", "c[row * n + column] ="))
    found = findings(oclsp("check", "--no-link", "--format", "json", drivers=driver), "warning")
    for words in ["'total' is uninitialized", "past the end of the array", "ignoring return value", "format"]:
        assert len([each for each in found if words in each["message"]]) == 1, (words, found)


def test_a_mistake_in_one_function_leaves_the_lints_of_the_others(oclsp, workspace):
    workspace.write(body("@{v[0]@} += id;") + """
kernel void other(global int *v, local int *s) {
  s[get_local_id(0)] = min(sqrt(), 1); barier(1); v[get_global_id(0)] = s[0];
}""")
    found = findings(oclsp("check", "--format", "json"), "warning")
    assert [each["code"] for each in found if "barier" not in each["message"]] == ["data-race"]


def test_huge_and_deep_functions_are_given_up_quietly(oclsp, workspace):
    loops = "".join(f"for (int i{n} = 0; i{n} < 99; i{n}++) " for n in range(40))
    calls = "".join(f"int f{n + 1}(int x) {{ return f{n}(x) + f{n}(x + 1); }}\n" for n in range(40))
    found = lints(oclsp, workspace, {
        "loops": body(f"@{{w[0]@}} += 1; {loops} s[me] += 1;"),
        "calls": body("w[id] = f40(n);", "int f0(int x) { return x; }\n" + calls),
        "sum": body("w[id] = n" + " + n" * 2000 + ";"),
        "recursion": body("w[id] = f(n);", "int f(int x) { return x ? f(x - 1) + x : 0; }"),
        "goto": body(f"if (me) goto end; {BARRIER} end: ;"),
        "for ever": body("for (;;) {}")}, drivers="oclgrind")
    assert [each["code"] for each in found] == ["data-race"]
