//! Reads the words of one line.

use super::names::Named;
use crate::{
    Alignment, ImageAccess, Interpolation, IoDeclaration, IoSlot, Location, MemoryAccess, Number,
    Op, Type,
};

pub type Result<T = (), E = String> = std::result::Result<T, E>;

/// The `key=value` words of a line. Each is taken out as it is read.
pub struct Fields<'a>(pub Vec<(&'a str, &'a str)>);

pub fn number<T: TryFrom<u64>>(word: &str) -> Result<T> {
    let bits = match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    };
    bits.and_then(|bits| bits.try_into().ok())
        .ok_or_else(|| format!("`{word}` is not a number that fits here"))
}

pub fn named<T: Named>(word: &str) -> Result<T> {
    T::named(word).ok_or_else(|| format!("`{word}` is not known here"))
}

pub fn operation(word: &str) -> Result<Op> {
    Op::ALL
        .iter()
        .copied()
        .find(|op| op.name() == word)
        .ok_or_else(|| format!("`{word}` is not an operation"))
}

pub fn unquoted(word: &str) -> Result<String> {
    let inner = word
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .ok_or("a name is in quotes")?;
    let mut pieces = inner.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).ok_or("an escape has two digits")?;
        bytes.push(number(&format!("0x{digits}"))?);
        bytes.extend(rest.bytes());
    }
    if bytes.contains(&0) {
        return Err("a name cannot have a zero byte".into());
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}

impl<'a> Fields<'a> {
    pub fn take(&mut self, key: &str) -> Option<&'a str> {
        Some(self.0.swap_remove(self.0.iter().position(|field| field.0 == key)?).1)
    }

    pub fn required(&mut self, key: &str) -> Result<&'a str> {
        self.take(key).ok_or_else(|| format!("`{key}=` is missing"))
    }

    /// Zero if it is absent.
    pub fn number<T: TryFrom<u64>>(&mut self, key: &str) -> Result<T> {
        number(self.take(key).unwrap_or("0"))
    }

    pub fn numbers<const N: usize>(&mut self, key: &str) -> Result<Option<[u32; N]>> {
        let Some(list) = self.take(key) else { return Ok(None) };
        let numbers: Vec<u32> = list.split(',').map(number).collect::<Result<_>>()?;
        numbers.try_into().map(Some).map_err(|_| format!("`{key}` has {N} numbers"))
    }

    pub fn named<T: Named>(&mut self, key: &str) -> Result<T> {
        named(self.required(key)?)
    }

    pub fn flags<F: bitflags::Flags>(&mut self, key: &str) -> Result<F> {
        self.take(key).into_iter().flat_map(|list| list.split(',')).try_fold(
            F::empty(),
            |all, word| {
                Ok(all.union(
                    F::from_name(&word.to_uppercase())
                        .ok_or_else(|| format!("`{word}` is not a flag of `{key}`"))?,
                ))
            },
        )
    }

    pub fn bytes(&mut self, key: &str) -> Result<Vec<u8>> {
        self.take(key)
            .unwrap_or("")
            .split('x')
            .skip(1)
            .map(|digits| number(&format!("0x{digits}")))
            .collect()
    }

    pub fn memory(&mut self) -> Result<MemoryAccess> {
        let alignment =
            Alignment::of(self.number::<u32>("align")?.max(1)).plus(self.number("remainder")?);
        Ok(MemoryAccess {
            offset: self.number("offset")?,
            alignment,
            access: self.flags("access")?,
        })
    }

    /// The default if it is absent.
    pub fn named_or<T: Named>(&mut self, key: &str, default: T) -> Result<T> {
        self.take(key).map_or(Ok(default), named)
    }

    pub fn slot(&mut self) -> Result<IoSlot> {
        let word = self.required("location")?;
        let location = number(word).map(Location::Numbered).or_else(|_| named(word))?;
        let slot = location.slot(self.number("component")?);
        slot.exists().then_some(slot).ok_or_else(|| "there is no such slot".into())
    }

    pub fn declaration(&mut self) -> Result<IoDeclaration> {
        let (first, components) = (self.slot()?, self.number("components")?);
        if !(1..=first.location.components() - first.component).contains(&components) {
            return Err("the location does not have that many components".into());
        }
        Ok(IoDeclaration {
            first,
            components,
            width: self.named_or("width", Type::B32)?,
            number: self.named_or("number", Number::Float)?,
            interpolation: self.named_or("interpolation", Interpolation::Flat)?,
        })
    }

    pub fn image(&mut self) -> Result<ImageAccess> {
        Ok(ImageAccess {
            dimension: self.named("dimension")?,
            arrayed: self.number::<u8>("arrayed")? != 0,
            multisampled: self.number::<u8>("multisampled")? != 0,
            operands: self.flags("with")?,
            number: self.named_or("number", Number::Float)?,
            access: self.flags("access")?,
            mask: self.number("mask")?,
            channel: self.number("channel")?,
            atomic: self.take("op").map(named).transpose()?,
        })
    }
}
