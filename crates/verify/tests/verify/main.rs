mod programs;
mod rules;
