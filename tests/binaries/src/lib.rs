//! Compiles and runs the code in the manual.

#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../README.md")]
    mod readme {}
    #[doc = include_str!("../../../docs/blocks.md")]
    mod blocks {}
    #[doc = include_str!("../../../docs/callers.md")]
    mod callers {}
    #[doc = include_str!("../../../docs/changing.md")]
    mod changing {}
    #[doc = include_str!("../../../docs/erasing.md")]
    mod erasing {}
    #[doc = include_str!("../../../docs/importing.md")]
    mod importing {}
    #[doc = include_str!("../../../docs/scaling.md")]
    mod scaling {}
    #[doc = include_str!("../../../docs/testing.md")]
    mod testing {}
}
