mod fetching;
mod geometry;
mod merging;
mod scene;
mod waves;
