//! Each way in which an overlay entry can fail to fit its command.

use crate::scratch::*;
use clbind_gen::{
    Input, Selection,
    registry::{Overlay, Source},
};

/// The parameters or the whole prototype, the entry's lines, and the cause that is given.
#[rustfmt::skip]
const REFUSALS: &[[&str; 3]] = &[
    ["int *p", "", "`int *p` has no role"],
    ["int *values", "params.value = { role = 'out' }", "no parameter `value`; did you mean `values`?"],
    ["int p", "params.p = { role = 'optional' }", "is not a handle"],
    ["int p", "params.p = { role = 'nullable' }", "is not a handle"],
    ["cl_mem p", "params.p = { role = 'foreign' }", "needs `safety` or `duties`"],
    ["float p", "params.p = { role = 'zero' }", "is not a pointer to data"],
    ["cl_uint p", "params.p = { role = 'constant', value = 'CL_NOWHERE' }", "no constant `CL_NOWHERE`"],
    ["float p", "params.p = { role = 'constant', value = 'CL_TRUE' }", "is not a `cl_bool`"],
    ["int p", "params.p = { role = 'reference' }", "is not a pointer to data"],
    ["void *p", "params.p = { role = 'reference' }", "is not a pointer to something of known size"],
    ["int *p", "params.p = { role = 'reference', element = 'int' }", "is not a `void *`"],
    ["void *p", "params.p = { role = 'reference', element = 'int[]' }", "`int[]` has no size"],
    ["const int *p", "params.p = { role = 'out' }", "is not a pointer to writable data"],
    ["void (**p)(void)", "params.p = { role = 'out' }", "is not a pointer to writable data"],
    ["int *p", "params.p = { role = 'array', length = 3 }", "is not a pointer to constant numbers"],
    ["const int *p", "params.p = { role = 'array', length = 0 }", "lengths of `p` are unusable"],
    ["const int *p", "params.p = { role = 'array', length = 3, max_length = 3 }", "lengths of `p` are unusable"],
    ["const int *p, int n", "params.p = { role = 'slice', count = 'n' }", "is not an unsigned count"],
    ["const int *p, size_t n", "params.p = { role = 'slice', count = 'n', written = true }", "is not writable"],
    ["const int *p, size_t n", "params.p = { role = 'slice', count = 'n', optional = true }", "is not the count of any slice that is not optional"],
    ["void **p, size_t n", "params.p = { role = 'slice', count = 'n' }", "needs `safety` or `duties`"],
    ["int *p, size_t n, cl_uint *m", "params.p = { role = 'list', capacity = 'n', count = 'm' }", "is not a `uint32_t`"],
    ["char *p", "params.p = { role = 'string' }", "is not a `const char *`"],
    ["const char *p, size_t n", "params.p = { role = 'strings', count = 'n' }", "is not a `const char **`"],
    ["const char **p, size_t n, int *l", "params.p = { role = 'buffers', count = 'n', lengths = 'l' }", "is not a `const size_t *`"],
    ["const void **p, size_t n, int i", "params.p = { role = 'offsets', count = 'n', into = 'i' }", "`int i` is not a value"],
    ["const void *p", "params.p = { role = 'value' }", "needs either `size` or `length`"],
    ["const void *p", "params.p = { role = 'padded_value', lengths = [16, 4] }", "lengths of `p` are unusable"],
    ["void *p", "params.p = { role = 'padded_value', lengths = [4, 16] }", "is not a `const void *`"],
    ["void *p, int n", "params.p = { role = 'bytes', size = 'n' }", "is not a `size_t`"],
    ["void *p, size_t n, cl_uint b", "params.p = { role = 'bytes', size = 'n', blocking = 'b' }", "is not a `cl_bool`"],
    ["void *p, void *q, size_t n", "params.p = { role = 'bytes', size = 'n' }\nparams.q = { role = 'bytes', size = 'n' }", "`n` has two roles"],
    ["void *p, const size_t *r, size_t s, cl_bool b", "params.r = { role = 'array', length = 2 }\nparams.p = { role = 'rectangle', origin = 'r', region = 'r', row_pitch = 's', slice_pitch = 's', blocking = 'b' }", "is not an array of 3"],
    ["void *p, cl_mem i, const size_t *r, size_t s, cl_bool b", "params.r = { role = 'array', length = 3 }\nparams.p = { role = 'pixels', image = 'i', query = 'clGetImageInfo', region = 'r', row_pitch = 's', slice_pitch = 's', blocking = 'b' }", "its table has no `clGetImageInfo`"],
    ["const void *p, cl_mem_flags f, size_t n", "params.p = { role = 'host_buffer', flags = 'f', size = 'n' }", "is not a `void *` without `const`"],
    ["void *p, cl_uint f", "params.p = { role = 'host_pointer', flags = 'f' }", "is not a `cl_mem_flags`"],
    ["void *p, cl_mem_flags f", "params.p = { role = 'host_image', flags = 'f', format = 'f', shape = [] }", "one, three or five"],
    ["void *p, cl_mem_flags f, const cl_image_format *t, size_t s", "params.t = { role = 'reference', optional = true }\nparams.p = { role = 'host_image', flags = 'f', format = 't', shape = ['s', 's', 's'] }", "is not a required reference"],
    ["void *p, void *q, cl_mem_flags f, cl_mem_flags g", "params.p = { role = 'host_pointer', flags = 'f' }\nparams.q = { role = 'host_pointer', flags = 'g' }", "each need wrappers of their own"],
    ["void *p, size_t n, size_t *m, int *l, cl_uint c, cl_uint *d", "params.p = { role = 'reply', size = 'n', size_ret = 'm' }\nparams.l = { role = 'list', capacity = 'c', count = 'd' }", "each decide the result"],
    ["void *p, size_t n, size_t *m, int *o", "params.p = { role = 'reply', size = 'n', size_ret = 'm' }\nparams.o = { role = 'out' }", "must be all that the command returns"],
    ["const void *p, size_t n", "params.p = { role = 'input', size = 'n' }", "`input` goes with a query"],
    ["const int *p", "params.p = { role = 'properties' }", "is not a list that the overlay's [lists] describes"],
    ["void *p", "params.p = { role = 'callback' }", "is not a function pointer"],
    ["void (*p)(void), int u", "params.p = { role = 'callback', user_data = 'u' }", "is not a `void *`"],
    ["void *p", "params.p = { role = 'pointer' }", "needs `safety` or `duties`"],
    ["uint32_t param_name, size_t param_value_size, void *param_value, size_t *param_value_size_ret", "", "`param_name` needs a type of its own"],
    ["float clCase(int p)", "", "the meaning of its result `float` is not known"],
    ["cl_mem clCase(cl_int *errcode_ret, int *o)", "returns = 'also_on_failure'\nparams.o = { role = 'out' }", "does not go with `out`"],
    ["int p", "name = 'raw'", "`raw` is taken"],
    ["int p", "duties = ['owned_referense']", "no duty `owned_referense`; did you mean `owned_reference`?"],
    ["int p", "forms.other.params.p = { role = 'out' }", "in the form `other`, `int p` is not a pointer"],
];

#[test]
fn a_callbacks_description_must_fit_it() {
    let scratch = need!(Scratch::new());
    scratch.write("acme.xml", &acme("", &["cl_int clWatchACME(cl_context context, void (*notify)(const int *values, size_t count, void *user_data), void *user_data)"]));
    let generate = |callback: &str| {
        let role = "params.notify = { role = 'callback', user_data = 'user_data' }";
        let overlay = format!("[commands.clWatchACME]\n{role}\ncallback = {{ {callback} }}");
        scratch.write("acme.toml", &overlay);
        scratch.generate(ACME)
    };
    generate("called = 'onse'").failed_with(&["acme.toml:3:", "did you mean `once`?"]);
    generate("called = 'until_destroyed'")
        .failed_with(&["acme.toml:1:", "does not fit what the command returns"]);
    generate("called = 'once', counts = { values = 'length' }")
        .failed_with(&["its callback has no `length`"]);
    generate("called = 'once', counts = { count = 'values' }")
        .failed_with(&["`count` in its callback is no array"]);
    generate("called = 'once', counts = { values = 'count' }").succeeded();
    let source = "unsafe fn f(acme: acme::acme_x::Functions) { _ = acme.watch_closure(Default::default(), |values: &[i32]| _ = values); }";
    scratch.check_program("acme", source).succeeded();
}

#[test]
fn each_misfit_has_its_own_cause_and_leaves_the_command_raw() {
    let scratch = need!(Scratch::new());
    let (mut prototypes, mut entries) = (Vec::new(), String::new());
    for (case, [declaration, entry, _]) in REFUSALS.iter().enumerate() {
        let prototype = if declaration.contains("clCase") {
            (*declaration).to_owned()
        } else {
            format!("cl_int clCase({declaration})")
        };
        prototypes.push(prototype.replace("clCase", &format!("clCase{case}")));
        entries += &format!("[commands.clCase{case}]\n{entry}\n");
    }
    scratch
        .write("acme.xml", &acme("", &prototypes.iter().map(String::as_str).collect::<Vec<_>>()));
    let (mut selection, mut overlay) = (Selection::default(), Overlay::builtin().unwrap());
    selection.extensions.push("acme_x".into());
    selection.extra_registries.push(scratch.path("acme.xml"));
    overlay.extend(&Source::new("acme.toml", entries)).unwrap();
    let source = Source::read(scratch.path("cl.xml")).unwrap();
    let input = Input::with_overlay(source, overlay, &selection).unwrap();
    let output = clbind_gen::generate(&input, &selection).unwrap();
    let counts = (output.summary.wrapped, output.warnings.len());
    assert_eq!(counts, (0, REFUSALS.len()), "{:#?}", output.warnings);
    for (case, (warning, [.., cause])) in output.warnings.iter().zip(REFUSALS).enumerate() {
        let command = format!("`clCase{case}`");
        assert_mentions(&warning.to_string(), &["acme.toml:", &command, cause, "stays raw"]);
    }
}
