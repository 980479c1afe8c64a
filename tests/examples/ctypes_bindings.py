"""OpenCL bindings for ctypes that are built from the export alone, and a program on them.

Usage: clbind-gen export > opencl.json && python ctypes_bindings.py opencl.json
"""

import array
import ctypes as c
import ctypes.util
import json
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

Json = dict[str, Any]
MODEL: Json = json.loads(Path(sys.argv[1]).read_bytes())
LIBRARY = c.CDLL(ctypes.util.find_library("OpenCL"))
SIMPLE = {"void": None, "char": c.c_char, "bool": c.c_bool}
# The roles of the parameters whose values follow from those of others.
DERIVED = {"count", "size", "capacity", "count_ret", "reply", "list", "status", "lengths", "out"}


def constant(value: Any) -> Any:
    """A constant may be given by its name."""
    return int(MODEL["constants"][value]["value"]) if isinstance(value, str) else value


@cache
def named(name: str) -> Any:
    if name in MODEL["structs"]:
        fields = [(field["name"], ctype(field)) for field in MODEL["structs"][name]["members"]]
        return type(name, (c.Structure,), {"_fields_": fields})
    return ctype(MODEL["types"][name]) if "shape" in MODEL["types"][name] else c.c_void_p


def ctype(typed: Json) -> Any:
    match typed.get("shape", typed):
        case {"kind": "named", "name": name}:
            return named(name)
        case {"kind": "integer", "bits": bits, "signed": signed}:
            return getattr(c, f"c_{'' if signed else 'u'}int{bits}")
        case {"kind": "size", "signed": signed}:
            return c.c_ssize_t if signed else c.c_size_t
        case {"kind": "float", "bits": bits}:
            return c.c_float if bits == 32 else c.c_double
        case {"kind": "array", "of": element, "length": length}:
            return ctype(element) * length
        case {"kind": "pointer"}:
            return c.c_void_p
        case shape:
            return SIMPLE[shape["kind"]]


def words(kind: str, properties: Json) -> Any:
    flat: list[int] = []
    for key, value in properties.items():
        terminator = MODEL["property_lists"][kind]["keys"][key]["terminator"]
        flat += map(constant, [key, *value, terminator] if terminator else [key, value])
    return (named(kind) * (len(flat) + 1))(*flat) if flat else None


def marshal(parameter: Json, value: Any) -> Any:
    if value is None and parameter["nullable"]:
        return None
    match parameter["role"]:
        case "slice" | "array":
            return (ctype(parameter["element"]) * len(value))(*value) if value else None
        case "properties":
            return words(parameter["list"], value)
        case "string":
            return c.create_string_buffer(value.encode())
        case "buffers":
            return (c.c_char_p * len(value))(*value)
        case "bytes" | "data" | "host_buffer":
            return (c.c_char * memoryview(value).nbytes).from_buffer(value)
        case _:
            return constant(value)


def derive(parameter: Json, given: Json, passed: Json) -> Any:
    match parameter["role"]:
        case "count":
            return len(given.get(parameter["of"][0]) or [])
        case "size":
            return c.sizeof(passed[parameter["of"]])
        case "lengths":
            return (c.c_size_t * len(given[parameter["of"]]))(*map(len, given[parameter["of"]]))
        case "status" | "count_ret" | "out":
            return (ctype(parameter["element"]) * 1)()
        case role:
            return 0 if role == "capacity" else None


def decode(query: Json, reply: Any) -> Any:
    if query["answer"] == "text":
        return reply.value.decode()
    is_one = query["answer"] != "many"
    element = ctype(query["result"] if is_one else query["result"]["shape"]["of"])
    values = list((element * (len(reply) // c.sizeof(element))).from_buffer(reply))
    return bool(values[0]) if query["answer"] == "boolean" else values[0] if is_one else values


class Owned(int):
    """A handle with a reference, which it gives up when Python drops it."""

    release: Callable[[int], Any]

    def __del__(self) -> None:
        self.release(int(self))


def own(cl: "Functions", gift: Json, handle: int | None) -> int | None:
    """Ties a handle to its release, if the caller has a reference to it."""
    if not handle or not gift["is_owned"]:
        return handle
    owned = Owned(handle)
    owned.release = getattr(cl, MODEL["handles"][gift["handle"]]["release"])
    return owned


def call(cl: "Functions", name: str, address: int, *positional: Any, **keywords: Any) -> Any:
    """Takes the parameters that nothing else gives, in C's order. Those left out are null.

    A command that enqueues returns its event.
    """
    command = MODEL["commands"][name]
    gifts = {gift["output"]: gift for gift in command["effects"]["gives"]}
    parameters = {parameter["name"]: parameter for parameter in command["parameters"]}
    by_role = {parameter["role"]: parameter for parameter in parameters.values()}
    taken = [key for key, parameter in parameters.items() if parameter["role"] not in DERIVED]
    given = dict(zip(taken, positional, strict=False)) | keywords
    passed = {key: marshal(parameters[key], given.get(key)) for key in taken}
    for key in parameters.keys() - taken:
        passed[key] = given[key] if key in given else derive(parameters[key], given, passed)
    function = c.CFUNCTYPE(ctype(command["result"]), *map(ctype, parameters.values()))(address)

    def invoke() -> Any:
        result, outcome = function(*(passed[key] for key in parameters)), command["outcome"]
        status = passed[outcome["status"]][0] if outcome["kind"] == "created" else result
        # Before the check, since a program that has failed to link must be released too.
        result = own(cl, gifts[None], result) if None in gifts else result
        if outcome["kind"] in ("status", "created") and status != 0:
            names = MODEL["groups"]["cl_int.status"]["members"]
            raise OSError(name, *(known for known in names if constant(known) == status))
        return result

    result, filled = invoke(), by_role.get("reply") or by_role.get("list")
    if not filled:
        outputs = [own(cl, gift, passed[key][0]) for key, gift in gifts.items() if key]
        return outputs[0] if outputs and command["outcome"]["kind"] == "status" else result
    passed[filled["count"]] = size = passed[filled["count_ret"]][0]
    element = ctype(filled["element"]) if filled["role"] == "list" else c.c_char
    passed[filled["name"]] = reply = (element * size)()
    invoke()
    if filled["role"] == "list":
        gift = gifts.get(filled["name"])
        return [own(cl, gift, item) if gift else item for item in reply]
    return decode(MODEL["queries"][by_role["key"]["key_type"]][given[filled["key"]]], reply)


class Functions:
    """The core's come from the library, and an extension's from the platform."""

    def __init__(self, platform: int | None = None) -> None:
        self.platform = platform

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if MODEL["commands"][name]["owners"][0]["name"] in MODEL["versions"]:
            address = c.cast(LIBRARY[name], c.c_void_p).value
        else:
            address = self.clGetExtensionFunctionAddressForPlatform(self.platform, name)
        if not address:
            raise AttributeError(f"the platform has no {name}")
        return partial(call, self, name, address)


def flags(group: str, value: int) -> list[str]:
    members = MODEL["groups"][group]["members"]
    return [name for name in members if constant(name) and not constant(name) & ~value]


def main() -> None:
    core = Functions()
    names = {core.clGetPlatformInfo(p, "CL_PLATFORM_NAME"): p for p in core.clGetPlatformIDs()}
    cl = Functions(names["Portable Computing Language"])
    device = cl.clGetDeviceIDs(cl.platform, "CL_DEVICE_TYPE_ALL")[0]
    ask = partial(cl.clGetDeviceInfo, device)
    print("type:", flags("cl_device_type", ask("CL_DEVICE_TYPE")))
    print("available:", ask("CL_DEVICE_AVAILABLE"))
    print("dimensions:", len(ask("CL_DEVICE_MAX_WORK_ITEM_SIZES")))
    print("extensions:", *(item.name.decode() for item in ask("CL_DEVICE_EXTENSIONS_WITH_VERSION")))

    context = cl.clCreateContext({"CL_CONTEXT_PLATFORM": cl.platform}, [device])
    profiling = {"CL_QUEUE_PROPERTIES": "CL_QUEUE_PROFILING_ENABLE"}
    queue = cl.clCreateCommandQueueWithPropertiesKHR(context, device, profiling)
    properties = cl.clGetCommandQueueInfo(queue, "CL_QUEUE_PROPERTIES")
    print("queue:", flags("cl_command_queue_properties", properties))

    values = array.array("i", range(1024))
    buffer = cl.clCreateBufferWithPropertiesINTEL(context, {}, "CL_MEM_COPY_HOST_PTR", values)
    source = [b"kernel void square(global int *v) {", b"v[get_global_id(0)] *= get_global_id(0); }"]
    program = cl.clCreateProgramWithSource(context, source)
    cl.clBuildProgram(program, [device])
    [kernel] = cl.clCreateKernelsInProgram(program)
    cl.clSetKernelArg(kernel, 0, c.c_void_p(buffer))
    squared = cl.clEnqueueNDRangeKernel(queue, kernel, global_work_size=[len(values)])
    cl.clEnqueueReadBuffer(queue, buffer, True, 0, values, [squared])
    print(sum(value == index**2 for index, value in enumerate(values)), "squares are right")
    try:
        cl.clCreateKernel(program, "cube")
    except OSError as error:
        print("refused:", *error.args)


if __name__ == "__main__":
    main()
