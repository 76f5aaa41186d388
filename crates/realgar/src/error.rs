//! Why a shader was not compiled.

/// Why a shader was not compiled. Its text is meant for people.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    line: Option<usize>,
    shader: Option<usize>,
    message: String,
    diagnostics: Vec<String>,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input or the options are wrong.
    Invalid,
    /// The input may be right, but needs something that realgar or the GPU lacks.
    Unsupported,
    /// One of realgar's checks of itself failed: a bug.
    Internal,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self {
            kind,
            line: None,
            shader: None,
            message: message.to_string(),
            diagnostics: Vec::new(),
        }
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The line, from 1, of input that is text.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// Which of the shaders given to [`Compiler::compile_pipeline`](crate::Compiler) is at fault,
    /// if it is one of them.
    pub fn shader(&self) -> Option<usize> {
        self.shader
    }

    pub(crate) fn in_shader(self, index: usize) -> Self {
        Self { shader: Some(index), ..self }
    }

    /// For GLSL, every error and then every warning. Each starts `FILE:LINE:COLUMN:`, and shows
    /// the line.
    pub fn diagnostics(&self) -> &[String] {
        &self.diagnostics
    }

    #[cfg(feature = "glsl")]
    pub(crate) fn from_glsl(
        kind: ErrorKind,
        first: &realgar_glsl::Diagnostic,
        diagnostics: Vec<String>,
    ) -> Self {
        Self { line: Some(first.line as usize), diagnostics, ..Self::new(kind, first.headline()) }
    }

    pub(crate) fn from_spirv(error: realgar_spirv::Error) -> Self {
        Self::new(
            if error.is_unsupported { ErrorKind::Unsupported } else { ErrorKind::Invalid },
            error,
        )
    }

    pub(crate) fn from_text(error: realgar_ir::text::ParseError) -> Self {
        Self { line: Some(error.line), ..Self::new(ErrorKind::Invalid, error) }
    }

    pub(crate) fn from_lower(error: realgar_lower::Error) -> Self {
        match error {
            realgar_lower::Error::Unsupported(_) => Self::unsupported(error),
            realgar_lower::Error::Mismatch(_) => Self::new(ErrorKind::Invalid, error),
        }
    }

    pub(crate) fn from_codegen(error: realgar_codegen::Error) -> Self {
        match error {
            realgar_codegen::Error::Unsupported(_) | realgar_codegen::Error::Crowded => {
                Self::unsupported(error)
            }
            realgar_codegen::Error::Check { .. } => Self::new(ErrorKind::Internal, error),
        }
    }

    pub(crate) fn unsupported(error: impl ToString) -> Self {
        Self::new(ErrorKind::Unsupported, error)
    }
}
