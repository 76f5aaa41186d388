mod amber;
mod opencl;
mod parsing;
mod piglit;
mod rays;
mod running;
mod vkscript;
