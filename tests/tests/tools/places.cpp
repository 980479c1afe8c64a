// A program on opencl.hpp that reads past the end of a buffer.

#define CL_HPP_TARGET_OPENCL_VERSION 200
#include <CL/opencl.hpp>
#include <vector>

namespace image {
template <class Pixel> struct Picture {
    cl::Buffer pixels;
    int download(cl::CommandQueue &queue, std::vector<Pixel> &to) const {
        return queue.enqueueReadBuffer(pixels, CL_TRUE, 0, to.size() * sizeof(Pixel), to.data()); // READ
    }
};
}

int main() {
    cl::Context context(CL_DEVICE_TYPE_ALL);
    cl::CommandQueue queue(context);
    std::vector<float> pixels(100);
    // It should have 100 floats, and has 100 bytes.
    image::Picture<float> picture{cl::Buffer(context, CL_MEM_COPY_HOST_PTR, pixels.size(), pixels.data())};
    picture.download(queue, pixels); // FIRST
    picture.download(queue, pixels); // SECOND
}
