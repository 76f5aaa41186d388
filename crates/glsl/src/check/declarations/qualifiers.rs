//! Reads a declaration's qualifiers, and checks them against what it declares.

use smallvec::SmallVec;

use super::layouts::{self, Sites};
use crate::check::Checker;
use crate::diagnostic::{Result, did_you_mean, error, unsupported};
use crate::language::{Intrinsic, Keyword, Stages, features};
use crate::names::Identifier;
use crate::program::{Flags, Key, Layout, Qualifiers, RawInstruction, Storage};
use crate::syntax::ast::{Argument, ExpressionKind, Qualifier, QualifierKind};

/// The qualifiers of one declaration, before it is known what they qualify.
#[derive(Default)]
pub struct Declared {
    /// `inout` has its word, and no storage.
    pub storage: Option<Storage>,
    pub storage_word: Option<Identifier>,
    /// Whether the word is `attribute` or `varying`.
    pub is_legacy: bool,
    pub flags: Flags,
    flag_words: SmallVec<[(Flags, Identifier); 2]>,
    pub precision: Option<Identifier>,
    layouts: Vec<(Identifier, Option<u32>)>,
    /// Those of `GL_EXT_spirv_intrinsics`, but for a storage class.
    pub intrinsics: Vec<(Intrinsic, Identifier, RawInstruction)>,
}

/// Older versions demand that qualifiers come in this order. A layout may come anywhere before 3.
fn rank(kind: &QualifierKind) -> Option<u8> {
    let &QualifierKind::Simple(keyword) = kind else { return None };
    match keyword {
        Keyword::Flag(Flags::PRECISE) => Some(0),
        Keyword::Flag(Flags::INVARIANT) => Some(1),
        Keyword::Flag(flag) if Flags::INTERPOLATION.contains(flag) => Some(2),
        Keyword::Flag(flag) => Flags::AUXILIARY.contains(flag).then_some(3),
        Keyword::Const => Some(4),
        Keyword::Precision => Some(6),
        _ => Some(5),
    }
}

impl Checker<'_, '_> {
    pub(super) fn qualifiers(&mut self, qualifiers: &[Qualifier]) -> Result<Declared> {
        let (mut declared, mut latest, mut has_layout) = (Declared::default(), 0, false);
        for Qualifier { kind, word } in qualifiers {
            let is_layout = matches!(kind, QualifierKind::Layout(_));
            let is_late = rank(kind).map_or(is_layout && latest >= 3, |rank| rank < latest);
            if (is_late || is_layout && has_layout) && !self.language.is_vulkan {
                self.require(features::PACK_420_OR_ES, word.span, "this order of qualifiers")?;
            }
            (latest, has_layout) = (latest.max(rank(kind).unwrap_or(0)), has_layout || is_layout);
            match kind {
                &QualifierKind::Simple(keyword) => {
                    self.simple_qualifier(&mut declared, keyword, *word)?
                }
                QualifierKind::Layout(items) => {
                    for item in items {
                        declared
                            .layouts
                            .push((item.name.unwrap_or_default(), self.layout_value(item)?));
                    }
                }
                QualifierKind::Intrinsic(Intrinsic::StorageClass, arguments) => {
                    let class = Storage::Intrinsic(
                        self.raw_literal(Intrinsic::StorageClass, arguments, word.span)?.number,
                    );
                    self.simple_qualifier(&mut declared, Keyword::Storage(class), *word)?;
                }
                &QualifierKind::Intrinsic(which, ref arguments) => {
                    let raw = match which {
                        Intrinsic::Instruction => self.raw_instruction(arguments, word.span)?,
                        _ => self.raw_literal(which, arguments, word.span)?,
                    };
                    declared.intrinsics.push((which, *word, raw));
                }
            }
        }
        Ok(declared)
    }

    fn simple_qualifier(
        &mut self,
        declared: &mut Declared,
        keyword: Keyword,
        word: Identifier,
    ) -> Result {
        let earlier = match keyword {
            Keyword::Precision => declared.precision.replace(word),
            Keyword::Const => {
                return self.simple_qualifier(declared, Keyword::Flag(Flags::CONST), word);
            }
            Keyword::Flag(flag) => {
                let groups = [Flags::INTERPOLATION, Flags::AUXILIARY, Flags::ANY_COHERENT];
                let rivals = groups.into_iter().find(|group| group.contains(flag)).unwrap_or(flag);
                let earlier = declared.flag_words.iter().find(|it| rivals.contains(it.0)).copied();
                declared.flags |= flag;
                declared.flag_words.push((flag, word));
                if ((Flags::ANY_COHERENT - Flags::COHERENT) | Flags::NON_PRIVATE).contains(flag) {
                    self.use_vulkan_memory_model(word.span)?;
                }
                earlier.filter(|it| it.0 != flag || !Flags::MEMORY.contains(flag)).map(|it| it.1)
            }
            Keyword::Storage(second @ (Storage::In | Storage::Out))
                if declared.storage.is_some_and(|first| {
                    first != second && matches!(first, Storage::In | Storage::Out)
                }) =>
            {
                // Together they are `inout`.
                declared.storage = None;
                return self.require(features::PACK_420_OR_ES, word.span, "`in` with `out`");
            }
            _ => {
                declared.is_legacy = matches!(keyword, Keyword::Attribute | Keyword::Varying);
                if declared.is_legacy {
                    let stages =
                        if keyword == Keyword::Varying { Stages::FRAG } else { Stages::empty() };
                    self.require_stage(stages | Stages::VERT, word.span, word.name)?;
                }
                declared.storage = match keyword {
                    Keyword::Storage(storage) => Some(storage),
                    Keyword::Varying if self.is_in(Stages::VERT) => Some(Storage::Out),
                    _ => declared.is_legacy.then_some(Storage::In),
                };
                declared.storage_word.replace(word)
            }
        };
        let Some(earlier) = earlier else { return Ok(()) };
        self.refuse(
            word.span,
            format!("`{}` cannot follow `{}`", self.text(word.name), self.text(earlier.name)),
        )
    }

    fn layout_value(&mut self, item: &Argument) -> Result<Option<u32>> {
        let Some(value) = item.values.first() else { return Ok(None) };
        if !matches!(value.kind, ExpressionKind::Literal(..)) && !self.language.is_vulkan {
            self.require(features::ENHANCED_LAYOUTS, value.span, "an expression in a layout")?;
        }
        self.natural(value).map(Some)
    }

    pub(super) fn misplaced<T>(&mut self, word: Identifier, what: &str) -> Result<T> {
        self.refuse(word.span, format!("`{}` does not apply to {what}", self.text(word.name)))
    }

    /// The qualifiers of `what`, which may have `flags`, and the layouts that suit `site`.
    pub(super) fn resolve(
        &mut self,
        declared: &Declared,
        flags: Flags,
        site: Sites,
        what: &str,
    ) -> Result<Qualifiers> {
        if let Some(&(_, word)) = declared.flag_words.iter().find(|it| !flags.contains(it.0)) {
            return self.misplaced(word, what);
        }
        let mut layout = Layout::default();
        for &(word, value) in &declared.layouts {
            let (key, value) = self.layout_item(word, value, site, what)?;
            let is_free = matches!(key, Key::Packing | Key::RowMajor | Key::Binding | Key::Offset);
            if layout.has(key)
                && !is_free
                && !self.language.is_vulkan
                && !self.allows(features::ENHANCED_LAYOUTS)
            {
                self.require(features::PACK_420_OR_ES, word.span, "a layout that is given twice")?;
            }
            let is_single = matches!(
                key,
                Key::Primitive | Key::Spacing | Key::Winding | Key::Interlock | Key::Depth
            );
            self.ensure(
                !is_single || layout.get(key).is_none_or(|old| old == value),
                word.span,
                "this contradicts an earlier layout",
            )?;
            layout.set(key, value);
        }
        let decorates = |it: &&(Intrinsic, Identifier, RawInstruction)| {
            matches!(it.0, Intrinsic::Decorate | Intrinsic::DecorateId | Intrinsic::DecorateString)
        };
        let decorations =
            declared.intrinsics.iter().filter(decorates).map(|it| it.2.clone()).collect();
        Ok(Qualifiers { flags: declared.flags, layout, decorations })
    }

    fn layout_item(
        &mut self,
        word: Identifier,
        value: Option<u32>,
        site: Sites,
        what: &str,
    ) -> Result<(Key, u32)> {
        let text = self.text(word.name);
        let is_named = |name: &str| {
            if self.language.is_es() { name == text } else { name.eq_ignore_ascii_case(text) }
        };
        let rows: SmallVec<[_; 4]> = layouts::rows().filter(|row| is_named(row.name)).collect();
        if text.starts_with("blend_support_") {
            return self.fail(unsupported(word.span, "advanced blending"));
        } else if rows.is_empty() {
            let help = did_you_mean(text, layouts::rows().map(|row| row.name));
            return self.fail(error(word.span, format!("unknown layout `{text}`")).help(help));
        }
        let Some(row) =
            rows.into_iter().find(|row| row.sites.intersects(site) && self.is_in(row.stages))
        else {
            return self.misplaced(word, &format!("{what} in {} shaders", self.shader.stage));
        };
        let name = row.name;
        if !self.language.is_vulkan || !row.is_always_in_vulkan {
            self.require(row.gate, word.span, format_args!("`{name}` on {what}"))?;
        }
        match (row.value, value) {
            (layouts::Value::Word(own), None) => Ok((row.key, own)),
            (layouts::Value::Word(_), Some(_)) => {
                self.refuse(word.span, format!("`{name}` takes no value"))
            }
            (layouts::Value::Number(least, most), Some(value))
                if (least..=most).contains(&value) =>
            {
                Ok((row.key, value))
            }
            (layouts::Value::Number(least, most), _) => {
                self.refuse(word.span, format!("`{name}` needs a value from {least} to {most}"))
            }
        }
    }
}
