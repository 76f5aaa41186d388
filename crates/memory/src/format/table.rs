//! Vulkan's uncompressed formats, by their names without `VK_FORMAT_`.

use super::{Format, Numeric, Order};

macro_rules! formats {
    ($($name:ident $bits:tt $numeric:ident $order:ident;)*) => {
        impl Format {
            $(pub const $name: Self = Self::new(&$bits, Numeric::$numeric, Order::$order);)*

            /// Every format with its name. Two names may stand for the same bytes.
            pub const ALL: &[(&str, Self)] = &[$((stringify!($name), Self::$name)),*];
        }
    };
}

formats! {
    R4G4B4A4_UNORM_PACK16       [4, 4, 4, 4]     Unorm   Abgr;
    B4G4R4A4_UNORM_PACK16       [4, 4, 4, 4]     Unorm   Argb;
    A4R4G4B4_UNORM_PACK16       [4, 4, 4, 4]     Unorm   Bgra;
    A4B4G4R4_UNORM_PACK16       [4, 4, 4, 4]     Unorm   Rgba;
    R5G6B5_UNORM_PACK16         [5, 6, 5]        Unorm   Bgra;
    B5G6R5_UNORM_PACK16         [5, 6, 5]        Unorm   Rgba;
    R5G5B5A1_UNORM_PACK16       [1, 5, 5, 5]     Unorm   Abgr;
    B5G5R5A1_UNORM_PACK16       [1, 5, 5, 5]     Unorm   Argb;
    A1R5G5B5_UNORM_PACK16       [5, 5, 5, 1]     Unorm   Bgra;
    A1B5G5R5_UNORM_PACK16       [5, 5, 5, 1]     Unorm   Rgba;

    R8_UNORM                    [8]              Unorm   Rgba;
    R8_SNORM                    [8]              Snorm   Rgba;
    R8_USCALED                  [8]              Uscaled Rgba;
    R8_SSCALED                  [8]              Sscaled Rgba;
    R8_UINT                     [8]              Uint    Rgba;
    R8_SINT                     [8]              Sint    Rgba;
    R8_SRGB                     [8]              Srgb    Rgba;
    R8G8_UNORM                  [8, 8]           Unorm   Rgba;
    R8G8_SNORM                  [8, 8]           Snorm   Rgba;
    R8G8_USCALED                [8, 8]           Uscaled Rgba;
    R8G8_SSCALED                [8, 8]           Sscaled Rgba;
    R8G8_UINT                   [8, 8]           Uint    Rgba;
    R8G8_SINT                   [8, 8]           Sint    Rgba;
    R8G8_SRGB                   [8, 8]           Srgb    Rgba;
    R8G8B8_UNORM                [8, 8, 8]        Unorm   Rgba;
    R8G8B8_SNORM                [8, 8, 8]        Snorm   Rgba;
    R8G8B8_USCALED              [8, 8, 8]        Uscaled Rgba;
    R8G8B8_SSCALED              [8, 8, 8]        Sscaled Rgba;
    R8G8B8_UINT                 [8, 8, 8]        Uint    Rgba;
    R8G8B8_SINT                 [8, 8, 8]        Sint    Rgba;
    R8G8B8_SRGB                 [8, 8, 8]        Srgb    Rgba;
    B8G8R8_UNORM                [8, 8, 8]        Unorm   Bgra;
    B8G8R8_SNORM                [8, 8, 8]        Snorm   Bgra;
    B8G8R8_USCALED              [8, 8, 8]        Uscaled Bgra;
    B8G8R8_SSCALED              [8, 8, 8]        Sscaled Bgra;
    B8G8R8_UINT                 [8, 8, 8]        Uint    Bgra;
    B8G8R8_SINT                 [8, 8, 8]        Sint    Bgra;
    B8G8R8_SRGB                 [8, 8, 8]        Srgb    Bgra;
    R8G8B8A8_UNORM              [8, 8, 8, 8]     Unorm   Rgba;
    R8G8B8A8_SNORM              [8, 8, 8, 8]     Snorm   Rgba;
    R8G8B8A8_USCALED            [8, 8, 8, 8]     Uscaled Rgba;
    R8G8B8A8_SSCALED            [8, 8, 8, 8]     Sscaled Rgba;
    R8G8B8A8_UINT               [8, 8, 8, 8]     Uint    Rgba;
    R8G8B8A8_SINT               [8, 8, 8, 8]     Sint    Rgba;
    R8G8B8A8_SRGB               [8, 8, 8, 8]     Srgb    Rgba;
    B8G8R8A8_UNORM              [8, 8, 8, 8]     Unorm   Bgra;
    B8G8R8A8_SNORM              [8, 8, 8, 8]     Snorm   Bgra;
    B8G8R8A8_USCALED            [8, 8, 8, 8]     Uscaled Bgra;
    B8G8R8A8_SSCALED            [8, 8, 8, 8]     Sscaled Bgra;
    B8G8R8A8_UINT               [8, 8, 8, 8]     Uint    Bgra;
    B8G8R8A8_SINT               [8, 8, 8, 8]     Sint    Bgra;
    B8G8R8A8_SRGB               [8, 8, 8, 8]     Srgb    Bgra;
    A8B8G8R8_UNORM_PACK32       [8, 8, 8, 8]     Unorm   Rgba;
    A8B8G8R8_SNORM_PACK32       [8, 8, 8, 8]     Snorm   Rgba;
    A8B8G8R8_USCALED_PACK32     [8, 8, 8, 8]     Uscaled Rgba;
    A8B8G8R8_SSCALED_PACK32     [8, 8, 8, 8]     Sscaled Rgba;
    A8B8G8R8_UINT_PACK32        [8, 8, 8, 8]     Uint    Rgba;
    A8B8G8R8_SINT_PACK32        [8, 8, 8, 8]     Sint    Rgba;
    A8B8G8R8_SRGB_PACK32        [8, 8, 8, 8]     Srgb    Rgba;

    A2R10G10B10_UNORM_PACK32    [10, 10, 10, 2]  Unorm   Bgra;
    A2R10G10B10_SNORM_PACK32    [10, 10, 10, 2]  Snorm   Bgra;
    A2R10G10B10_USCALED_PACK32  [10, 10, 10, 2]  Uscaled Bgra;
    A2R10G10B10_SSCALED_PACK32  [10, 10, 10, 2]  Sscaled Bgra;
    A2R10G10B10_UINT_PACK32     [10, 10, 10, 2]  Uint    Bgra;
    A2R10G10B10_SINT_PACK32     [10, 10, 10, 2]  Sint    Bgra;
    A2B10G10R10_UNORM_PACK32    [10, 10, 10, 2]  Unorm   Rgba;
    A2B10G10R10_SNORM_PACK32    [10, 10, 10, 2]  Snorm   Rgba;
    A2B10G10R10_USCALED_PACK32  [10, 10, 10, 2]  Uscaled Rgba;
    A2B10G10R10_SSCALED_PACK32  [10, 10, 10, 2]  Sscaled Rgba;
    A2B10G10R10_UINT_PACK32     [10, 10, 10, 2]  Uint    Rgba;
    A2B10G10R10_SINT_PACK32     [10, 10, 10, 2]  Sint    Rgba;
    B10G11R11_UFLOAT_PACK32     [11, 11, 10]     Ufloat  Rgba;
    E5B9G9R9_UFLOAT_PACK32      [9, 9, 9, 5]     SharedExponent Rgba;

    R16_UNORM                   [16]             Unorm   Rgba;
    R16_SNORM                   [16]             Snorm   Rgba;
    R16_USCALED                 [16]             Uscaled Rgba;
    R16_SSCALED                 [16]             Sscaled Rgba;
    R16_UINT                    [16]             Uint    Rgba;
    R16_SINT                    [16]             Sint    Rgba;
    R16_SFLOAT                  [16]             Float   Rgba;
    R16G16_UNORM                [16, 16]         Unorm   Rgba;
    R16G16_SNORM                [16, 16]         Snorm   Rgba;
    R16G16_USCALED              [16, 16]         Uscaled Rgba;
    R16G16_SSCALED              [16, 16]         Sscaled Rgba;
    R16G16_UINT                 [16, 16]         Uint    Rgba;
    R16G16_SINT                 [16, 16]         Sint    Rgba;
    R16G16_SFLOAT               [16, 16]         Float   Rgba;
    R16G16B16_UNORM             [16, 16, 16]     Unorm   Rgba;
    R16G16B16_SNORM             [16, 16, 16]     Snorm   Rgba;
    R16G16B16_USCALED           [16, 16, 16]     Uscaled Rgba;
    R16G16B16_SSCALED           [16, 16, 16]     Sscaled Rgba;
    R16G16B16_UINT              [16, 16, 16]     Uint    Rgba;
    R16G16B16_SINT              [16, 16, 16]     Sint    Rgba;
    R16G16B16_SFLOAT            [16, 16, 16]     Float   Rgba;
    R16G16B16A16_UNORM          [16, 16, 16, 16] Unorm   Rgba;
    R16G16B16A16_SNORM          [16, 16, 16, 16] Snorm   Rgba;
    R16G16B16A16_USCALED        [16, 16, 16, 16] Uscaled Rgba;
    R16G16B16A16_SSCALED        [16, 16, 16, 16] Sscaled Rgba;
    R16G16B16A16_UINT           [16, 16, 16, 16] Uint    Rgba;
    R16G16B16A16_SINT           [16, 16, 16, 16] Sint    Rgba;
    R16G16B16A16_SFLOAT         [16, 16, 16, 16] Float   Rgba;

    R32_UINT                    [32]             Uint    Rgba;
    R32_SINT                    [32]             Sint    Rgba;
    R32_SFLOAT                  [32]             Float   Rgba;
    R32G32_UINT                 [32, 32]         Uint    Rgba;
    R32G32_SINT                 [32, 32]         Sint    Rgba;
    R32G32_SFLOAT               [32, 32]         Float   Rgba;
    R32G32B32_UINT              [32, 32, 32]     Uint    Rgba;
    R32G32B32_SINT              [32, 32, 32]     Sint    Rgba;
    R32G32B32_SFLOAT            [32, 32, 32]     Float   Rgba;
    R32G32B32A32_UINT           [32, 32, 32, 32] Uint    Rgba;
    R32G32B32A32_SINT           [32, 32, 32, 32] Sint    Rgba;
    R32G32B32A32_SFLOAT         [32, 32, 32, 32] Float   Rgba;

    R64_UINT                    [64]             Uint    Rgba;
    R64_SINT                    [64]             Sint    Rgba;
    R64_SFLOAT                  [64]             Float   Rgba;
    R64G64_UINT                 [64, 64]         Uint    Rgba;
    R64G64_SINT                 [64, 64]         Sint    Rgba;
    R64G64_SFLOAT               [64, 64]         Float   Rgba;
    R64G64B64_UINT              [64, 64, 64]     Uint    Rgba;
    R64G64B64_SINT              [64, 64, 64]     Sint    Rgba;
    R64G64B64_SFLOAT            [64, 64, 64]     Float   Rgba;
    R64G64B64A64_UINT           [64, 64, 64, 64] Uint    Rgba;
    R64G64B64A64_SINT           [64, 64, 64, 64] Sint    Rgba;
    R64G64B64A64_SFLOAT         [64, 64, 64, 64] Float   Rgba;

    D16_UNORM                   [16]             Unorm   Depth;
    X8_D24_UNORM_PACK32         [24, 8]          Unorm   Depth;
    D32_SFLOAT                  [32]             Float   Depth;
    S8_UINT                     [8]              Uint    Stencil;
    D16_UNORM_S8_UINT           [16, 8, 8]       Unorm   DepthStencil;
    D24_UNORM_S8_UINT           [24, 8]          Unorm   DepthStencil;
    D32_SFLOAT_S8_UINT          [32, 8, 24]      Float   DepthStencil;
}
