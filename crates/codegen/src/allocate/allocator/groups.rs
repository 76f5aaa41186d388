//! Finds registers side by side, for the temps of one operand or result.

use std::ops::Range;

use smallvec::SmallVec;

use super::Allocator;
use crate::allocate::file::{RegSet, is_aligned};
use crate::mir::{Bank, Temp};

impl Allocator<'_> {
    /// The window that is cheapest to fill with `wanted`. `None` stands for a free register.
    pub(super) fn cheapest_window(&mut self, bank: Bank, wanted: &[Option<Temp>]) -> usize {
        loop {
            let cost = |start: usize| -> usize {
                let each = |(place, &temp): (usize, &Option<Temp>)| match self.file.occupant(place)
                {
                    None => 2 + usize::from(self.reserved.contains(place)),
                    occupant if occupant == temp => 0,
                    _ => 5,
                };
                (start..).zip(wanted).map(each).sum()
            };
            let best = self.allowed[bank as usize]
                .without(&self.locked)
                .windows(wanted.len())
                .min_by_key(|&start| cost(start));
            // What is in the window must have somewhere to go.
            match best.filter(|&start| cost(start) == 0 || self.free(bank).count() >= wanted.len())
            {
                Some(start) => return start,
                None => self.grow(bank),
            }
        }
    }

    /// Brings an operand's temps side by side, and gives where. If `is_consumed`, the instruction
    /// overwrites them, so those that live on are copied.
    pub(super) fn gather(
        &mut self,
        args: Range<usize>,
        dying: &[Temp],
        forced: Option<usize>,
        is_consumed: bool,
    ) -> usize {
        let members: SmallVec<[Option<Temp>; 4]> =
            self.program.args[args].iter().map(|arg| arg.temp()).collect();
        let first = members[0].expect("a group starts with a temp");
        let (bank, start) = (first.bank(), self.file.place_of(first));
        let can_stay = |temp: &Temp| !is_consumed || dying.contains(temp);
        let staying: SmallVec<[Option<Temp>; 4]> =
            members.iter().map(|member| member.filter(can_stay)).collect();
        let is_there = |(place, member): (usize, &Option<Temp>)| match member {
            Some(temp) => can_stay(temp) && self.file.place_of(*temp) == place,
            None if is_consumed => self.free(bank).contains(place),
            None => self.allowed[bank as usize].contains(place),
        };
        if is_aligned(start, members.len())
            && forced.is_none_or(|place| place == start)
            && (start..).zip(&members).all(is_there)
        {
            self.lock(start, members.len());
            return start;
        }
        let start = forced.unwrap_or_else(|| self.cheapest_window(bank, &staying));
        let earlier = self.locked;
        self.lock(start, members.len());
        for (place, &member) in (start..).zip(&staying) {
            if self.file.occupant(place) != member {
                self.evict(place);
            }
        }
        for (place, temp) in
            (start..).zip(&members).filter_map(|(place, member)| Some((place, (*member)?)))
        {
            let old = self.file.place_of(temp);
            if old != place {
                self.copy(place, old);
                // A descriptor will be wanted in the same group again.
                let is_settled =
                    earlier.contains(old) || (start..start + members.len()).contains(&old);
                if bank == Bank::Scalar && forced.is_none() && !is_consumed && !is_settled {
                    self.file.release(temp);
                    self.file.put(temp, place);
                }
            }
        }
        start
    }

    /// Where a result would need no copy later, if that is free.
    pub(super) fn planned_window(
        &mut self,
        results: &[Option<Temp>],
        free: RegSet,
    ) -> Option<usize> {
        let size = results.len();
        let usable = |start: &usize| free.contains_all(*start, size) && is_aligned(*start, size);
        for (offset, temp) in
            results.iter().enumerate().filter_map(|(offset, temp)| Some((offset, (*temp)?)))
        {
            if let Some(start) = self
                .affinities
                .plan(temp)
                .and_then(|place| place.checked_sub(offset))
                .filter(usable)
            {
                return Some(start);
            }
            let Some(group) = self.affinities.group(temp).filter(|group| group.args().len() > size)
            else {
                continue;
            };
            let members = || {
                self.program.args[group.args()]
                    .iter()
                    .enumerate()
                    .filter_map(|(at, arg)| Some((at, arg.temp()?)))
            };
            let own = |first: usize| {
                (first + usize::from(group.position)).checked_sub(offset).filter(usable)
            };
            // The places of the members that are still to come must be free too.
            let is_open = |&first: &usize| {
                let is_there = |(at, member): (usize, Temp)| {
                    free.contains(first + at) || self.affinities.plan(member) == Some(first + at)
                };
                own(first).is_some()
                    && is_aligned(first, group.args().len())
                    && members().all(is_there)
            };
            let mut beside =
                members().filter_map(|(at, member)| self.affinities.plan(member)?.checked_sub(at));
            let unplanned = self.comfortable[temp.bank() as usize]
                .without(&self.file.occupied)
                .without(&self.reserved);
            let Some(first) = beside
                .find(is_open)
                .or_else(|| unplanned.windows(group.args().len()).find(is_open))
            else {
                continue;
            };
            for (at, member) in members() {
                if self.affinities.plan(member).is_none() {
                    self.affinities.set_plan(member, first + at);
                    self.reserved.insert(first + at);
                }
            }
            return own(first);
        }
        None
    }
}
