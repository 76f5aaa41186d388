//! A list for each block, all in one array.

use std::ops::Index;

#[derive(Clone, Debug)]
pub struct Lists<T> {
    /// Where each list starts, and then where the last ends.
    bounds: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { bounds: vec![0], items: Vec::new() }
    }
}

impl<T: Copy> Lists<T> {
    /// Puts each item in the list that it names. They keep their order.
    pub fn sorted(count: usize, named: &[(u32, T)]) -> Self {
        let mut bounds = vec![0; count + 2];
        named.iter().for_each(|&(list, _)| bounds[list as usize + 2] += 1);
        (2..bounds.len()).for_each(|list| bounds[list] += bounds[list - 1]);
        // Each bound is now a place early, and moves to its own as its list fills.
        let mut items: Vec<T> = named.iter().map(|pair| pair.1).collect();
        for &(list, item) in named {
            let next = &mut bounds[list as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        bounds.pop();
        Self { bounds, items }
    }

    /// Adds the next block's.
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.bounds.push(self.items.len() as u32);
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, block: usize) -> &[T] {
        &self.items[self.bounds[block] as usize..self.bounds[block + 1] as usize]
    }
}
