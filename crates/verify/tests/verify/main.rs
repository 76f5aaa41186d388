mod graphics;
mod programs;
mod rules;
