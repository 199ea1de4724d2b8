"""Asks the real CPU or HTP backend, from the onnxruntime-qnn wheel, through its public API."""

import ctypes
import importlib.util
import math
import struct
from pathlib import Path

from qnnspec.model.datatypes import DATATYPES, ENCODINGS, UNDEFINED

SOCS = {68: 30, 75: 57}
_CREATE_BACKEND, _VALIDATE, _CREATE_DEVICE = 1, 7, 40
_FORMATS = {"INT_32": "i", "UINT_32": "I", "FLOAT_32": "f", "FLOAT_16": "e", "INT_64": "q"}
_FORMATS |= {"UINT_64": "Q", "INT_16": "h", "UINT_16": "H", "INT_8": "b"}
_FORMATS = {DATATYPES[name]: letter for name, letter in _FORMATS.items()}


class OpConfig(ctypes.Structure):
    _fields_ = [("words", ctypes.c_uint64 * 10)]


class Structs:
    """Builds the SDK's structs, and keeps alive what they point at."""

    def __init__(self, tensor_version=2, package="qti.aisw"):
        self.tensor_version = tensor_version
        self.package = package
        self.kept = []

    def address(self, data):
        self.kept.append(ctypes.create_string_buffer(bytes(data), len(data) + 8))
        return ctypes.addressof(self.kept[-1])

    def array(self, letter, values):
        return self.address(struct.pack(f"{len(values)}{letter}", *values))

    def quantization(self, given):
        if given is None or given.encoding == UNDEFINED:
            return struct.pack("II", UNDEFINED, UNDEFINED)
        head = struct.pack("II", 1, given.encoding)
        if given.encoding == ENCODINGS["SCALE_OFFSET"]:
            return head + struct.pack("fi", given.scale, int(given.offset))
        if given.encoding == ENCODINGS["BW_SCALE_OFFSET"]:
            return head + struct.pack("Ifi", given.bitwidth, given.scale, int(given.offset))
        count, offsets = len(given.scale), [int(offset) for offset in given.offset]
        if given.encoding == ENCODINGS["AXIS_SCALE_OFFSET"]:
            pairs = b"".join(
                struct.pack("fi", *pair) for pair in zip(given.scale, offsets, strict=True)
            )
            return head + struct.pack("iIQ", given.axis, count, self.address(pairs))
        lists = self.array("f", given.scale), self.array("i", offsets)
        return head + struct.pack("IiIQQ", given.bitwidth, given.axis, count, *lists)

    def tensor(self, role, dtype, shape, quantization=None, data=b"", dynamic=()):
        block = bytearray(144)
        name = self.address(f"t{len(self.kept)}".encode())
        struct.pack_into(
            "I4xI4xQIII", block, 0, self.tensor_version, len(self.kept), name, role, 0, dtype
        )
        packed = self.quantization(quantization)
        block[40 : 40 + len(packed)] = packed
        struct.pack_into("IQ", block, 80, len(shape), self.array("I", shape))
        struct.pack_into("QI", block, 104, self.address(data) if data else 0, len(data))
        if dynamic:
            struct.pack_into(
                "Q", block, 120, self.array("B", [axis in dynamic for axis in range(len(shape))])
            )
        return bytes(block)

    def operand(self, tensor, role):
        if tensor is None:
            return self.tensor(5, UNDEFINED, ())
        width = int(f"{tensor.dtype & 255:x}")
        data = bytes(math.prod(tensor.shape) * width // 8) if tensor.static else b""
        role = 4 if tensor.static else role
        return self.tensor(
            role, tensor.dtype, tensor.shape, tensor.quantization, data, tensor.dynamic
        )

    def parameter(self, name, value, dtype):
        letter, shape = _FORMATS.get(dtype, "B"), []
        values = [value]
        while values and isinstance(values[0], list):
            shape.append(len(values[0]))
            values = [item for row in values for item in row]
        data = struct.pack(
            f"{len(values)}{letter}", *(v if letter in "fe" else int(v) for v in values)
        )
        body = (
            self.tensor(4, dtype, shape, data=data) if shape else struct.pack("I4x", dtype) + data
        )
        return (struct.pack("IQ", bool(shape), self.address(name.encode())) + body).ljust(
            160, b"\0"
        )

    def op_config(self, config):
        names = [self.address(text.encode()) for text in ("node", self.package, config.op)]
        groups = (
            [self.parameter(name, *param) for name, param in config.params.items()],
            [self.operand(tensor, 0) for tensor in config.inputs],
            [self.operand(tensor, 1) for tensor in config.outputs],
        )
        lists = [word for group in groups for word in (len(group), self.address(b"".join(group)))]
        return OpConfig((1, *names, *lists))


class RealBackend:
    """The architecture can be set only once in a process."""

    def __init__(self, backend, arch=None):
        folder = Path(importlib.util.find_spec("onnxruntime_qnn").origin).parent
        library = ctypes.CDLL(str(folder / {"cpu": "libQnnCpu.so", "htp": "libQnnHtp.so"}[backend]))
        providers, count = ctypes.POINTER(ctypes.c_void_p)(), ctypes.c_uint32()
        library.QnnInterface_getProviders(ctypes.byref(providers), ctypes.byref(count))
        self.table = ctypes.cast(providers[0] + 40, ctypes.POINTER(ctypes.c_void_p))
        self.structs = Structs()
        self.handle = self._create(_CREATE_BACKEND, None)
        if arch:
            custom = self.structs.array("I", [0, SOCS[arch], SOCS[arch]])
            option = self.structs.address(struct.pack("IQ", 0, custom))
            self._create(_CREATE_DEVICE, self.structs.array("Q", [option, 0]))
        self.address = self.table[_VALIDATE]

    def _create(self, index, options):
        handle = ctypes.c_void_p()
        create = ctypes.CFUNCTYPE(ctypes.c_uint64, *[ctypes.c_void_p] * 3)(self.table[index])
        if error := create(None, options, ctypes.addressof(handle)):
            raise RuntimeError(f"the backend did not start: error {error}")
        return handle
