mod opencl;
mod parsing;
