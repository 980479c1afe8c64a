"""Rounds a global size up for a kernel that does not test its index, at two places."""

import numpy as np
import pyopencl as cl
import pyopencl.array

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
source = "kernel void halve(global float *x) { x[get_global_id(0)] /= 2; }"
halve = cl.Kernel(cl.Program(queue.context, source).build(), "halve")
first, second = (pyopencl.array.to_device(queue, np.ones(1000, np.float32)) for _ in range(2))
halve(queue, (1024,), (64,), first.data)  # MISTAKE
halve(queue, (1024,), (64,), second.data)  # MISTAKE
print(first.get().sum() + second.get().sum())
