mod graphics;
mod harness;
mod images;
mod results;
mod strictness;
