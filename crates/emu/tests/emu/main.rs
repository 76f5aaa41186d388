mod gcn;
mod graphics;
mod harness;
mod images;
mod rdna1;
mod rdna4;
mod results;
mod strictness;
