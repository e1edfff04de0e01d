#[test]
fn incident_of_counter_at_version_2() {
    fn read<T: serde::de::DeserializeOwned>(json: &str) -> T {
        serde_json::from_str(json).unwrap()
    }
    bailiwick::testing::given(Counter, [
        read(r#"{"Added":5}"#),
        read("{\"Said\":{\"text\":\"\\\"# \u{202e}\"}}"),
    ])
    .id("a\"b")
    .at("2024-01-01T00:00:00Z".parse().unwrap())
    .when(read(r#"{"Take":9}"#))
    .rejects("refused")
    .explains("refused at 5");
}
