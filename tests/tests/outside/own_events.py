"""Runs a kernel with pyopencl, and prints the nanoseconds that its own events give."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl.elementwise import ElementwiseKernel

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
numbers = cl_array.to_device(queue, np.linspace(0, 1, 1 << 22, dtype=np.float32))
waves = ElementwiseKernel(context, "float *x", "x[i] = sin(x[i])", "waves")
for _ in range(5):
    event = waves(numbers)
    event.wait()
    print(event.profile.end - event.profile.start)
