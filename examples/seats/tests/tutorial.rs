#[test]
fn the_tutorials_code_is_this_program() {
    let blocks = include_str!("../../../docs/tutorial.md").split("```rust\n").skip(1);
    let code = Vec::from_iter(blocks.map(|block| block.split("```").next().unwrap()));
    assert_eq!(code.join("\n"), include_str!("../src/main.rs"));
}
