mod formats;
mod images;
