mod amber;
mod opencl;
mod parsing;
mod piglit;
mod running;
mod vkscript;
