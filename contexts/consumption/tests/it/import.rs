use std::time::Duration;

use bailiwick::{Host, Store};
use consumption::views::recent::Recent;
use contracts::catalog::Catalog;

use crate::fixture::{CATALOG, World, counts};

const AS_C: &str = "--customer c --type use";
const FILE: &str = "time,customer,type,units\n\
                    2024-01-13T10:00:00Z,c,use,1500.25\n\
                    2024-01-13T10:00:00Z,c,use,1500.25\n\
                    2024-01-31T23:30:00Z,c,use,-2\n";

async fn refusal(file: impl AsRef<[u8]>, flags: &str) -> String {
    let world = World::new(CATALOG).await;
    let refusal = world.import(file, flags).await.unwrap_err();
    assert_eq!(world.bills_by("2024-02-02").await, ["2024-01-01..2024-02-01 basic"]);
    refusal
}

#[track_caller]
fn says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "expected {parts:?} in: {message}");
}

#[tokio::test(start_paused = true)]
async fn a_file_saved_another_way_has_the_same_rows() {
    let world = World::new(CATALOG).await;
    assert_eq!(world.import(FILE, "").await, Ok(counts(3, 0)));
    let utf16 = "\u{feff}".encode_utf16().chain(FILE.encode_utf16()).flat_map(u16::to_le_bytes);
    assert_eq!(world.import(Vec::from_iter(utf16), "").await, Ok(counts(0, 3)));
    let reversed = |line: &str| Vec::from_iter(line.rsplit(',')).join(",") + "\n";
    let json = |time, units| {
        format!(
            r#"{{"Time":"2024-01-{time}Z","subject":"c","type":"use","units":{units},"x":null}}"#
        )
    };
    let json =
        [json("13T10:00", "1500.25"), json("13T10:00", "1.50025e3"), json("31T23:30", "\"-2\"")];
    for file in [
        FILE.replace('\n', "\r\n"),
        FILE.replace('\n', "\r"),
        FILE.trim_end().into(),
        format!("\u{feff}{FILE}"),
        FILE.replace(',', "\t"),
        FILE.replace(',', ";").replace(".25", ",25"),
        FILE.replace(',', " , ").replace("time", "TIMESTAMP").replace("units", "Units"),
        FILE.replace('\n', ",\n,,,,\n\n  \n"),
        format!("Usage, January\nexported 2024-02-01\n\n{FILE}"),
        format!("{FILE}\u{feff}time,customer,type,units\n"),
        FILE.replace("1500.25", "\"1,500.250\"").replace("-2\n", "\u{2212}2.0\n"),
        FILE.lines().map(reversed).collect(),
        json.join("\r\n\n"),
    ] {
        assert_eq!(world.import(&file, "").await, Ok(counts(0, 3)), "{file}");
    }
    assert_eq!(world.bills_by("2024-02-02").await, ["2024-01-01..2024-02-01 basic units=2998.5"]);
}

#[tokio::test(start_paused = true)]
async fn every_clear_spelling_of_a_time_is_the_same_instant() {
    let world = World::new(CATALOG).await;
    let file = |time| format!("time;units\n{time};1\n");
    assert_eq!(world.import(file("2024-01-13T15:04:00Z"), AS_C).await, Ok(counts(1, 0)));
    for time in [
        "2024-01-13 15:04",
        "2024-01-13 15:04:00.0000000",
        "2024-01-13t15:04:00z",
        "2024-01-13T16:04:00+01:00",
        "2024-01-13 10:04:00 -0500",
        "2024-01-13 15:04:00 UTC",
        "2024-01-13T16:04[Europe/Paris]",
        "20240113T150400Z",
        "2024/01/13 15:04",
        "13/01/2024 15:04:00",
        "13.01.2024 15:04",
        "1/13/2024 3:04 PM",
        "1/13/2024, 3:04:00 pm",
        "13 Jan 2024 15:04",
        "January 13, 2024 15:04",
        "Sat, 13 Jan 2024 15:04:00 GMT",
        "1705158240",
        "1705158240.000",
        "1705158240000",
    ] {
        assert_eq!(world.import(file(time), AS_C).await, Ok(counts(0, 1)), "{time}");
    }
    for time in ["45304.6278", "2024011315", "13/01/24", "2024-01-13 15:04 EST", "2024-02-30"] {
        says(
            &world.import(file(time), AS_C).await.unwrap_err(),
            &["row 2", "cannot read the time"],
        );
    }
}

#[tokio::test(start_paused = true)]
async fn columns_that_no_meter_reads_may_be_respelt_too() {
    let world = World::new(CATALOG).await;
    let file = |cells| format!("time;units;ended;bytes;cached;city\n2024-01-10;1;{cells}\n");
    world.import(file("2024-02-01T08:30:00Z;1234;true;Orl\u{e9}ans"), AS_C).await.unwrap();
    for (cells, flag) in [
        ("2024-02-01 08:30;1234.0;TRUE;Orle\u{301}ans", ""),
        ("01/02/2024 08:30;1234;true;Orl\u{e9}ans", "--date-order dmy"),
        ("1 Feb 2024 08:30;1,234;true;Orl\u{e9}ans", "--decimal-mark point"),
    ] {
        assert_eq!(world.import(file(cells), &format!("{AS_C} {flag}")).await, Ok(counts(0, 1)));
        if let Some((flag, _)) = flag.split_once(' ') {
            says(&world.import(file(cells), AS_C).await.unwrap_err(), &["row 2", flag]);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_file_grown_at_its_end_adds_only_what_is_new() {
    let world = World::new(CATALOG).await;
    world.import(FILE, "").await.unwrap();
    let grown = format!("{FILE}2024-01-13T10:00:00Z,c,use,1500.25\n2024-01-14,c,use,1\n");
    assert_eq!(world.import(grown, "").await, Ok(counts(2, 3)));
}

#[tokio::test]
async fn equal_rows_count_apart_across_the_pieces_of_a_long_file() {
    let world = World::new(CATALOG).await;
    let note = "x".repeat(20_000);
    let file = |rows| format!("time,units,note\n{}", format!("2024-01-10,1,{note}\n").repeat(rows));
    assert_eq!(world.import(file(400), AS_C).await, Ok(counts(400, 0)));
    assert_eq!(world.import(file(401), AS_C).await, Ok(counts(1, 400)));
}

#[tokio::test(start_paused = true)]
async fn a_known_id_with_other_values_names_the_source_flag() {
    let world = World::new(CATALOG).await;
    world.import("id,time,units\n1,2024-01-10,5\n", AS_C).await.unwrap();
    let february = "id,time,units\n1,2024-02-10,7\n";
    says(&world.import(february, AS_C).await.unwrap_err(), &["row 2", "--source"]);
    assert_eq!(world.import(february, &format!("{AS_C} --source feb")).await, Ok(counts(1, 0)));
}

#[tokio::test]
async fn an_id_reused_far_down_a_file_leaves_nothing_half_done() {
    let note = "x".repeat(20_000);
    let rows = String::from_iter((1..=400).map(|id| format!("{id},2024-01-10,1,{note}\n")));
    let file = format!("id,time,units,note\n{rows}1,2024-01-10,2,x\n");
    says(&refusal(file, AS_C).await, &["row 402: row 2 has the same id", "--source"]);
}

#[tokio::test(start_paused = true)]
async fn names_the_line_and_cause_of_each_row_that_cannot_be_billed() {
    let file = "Title\r\n\r\ntime,customer,type,units\r\n2024-01-10,c,use,1\r\n\r\n\
                2024-01-10,\"no\nbody\",use,1\r\n2024-01-10,c,other,1\r\n2024-01-10,c,use,\r\n\
                2023-12-10,c,use,1\r\n2024-01-10,c,use,1,234\r\n2024-01-10,c,use\r\n";
    let causes = [
        "nothing was imported, because 6 rows",
        r#"row 6: the customer "no\nbody" is unknown"#,
        r#"row 8: no meter of the plan "basic" counts the type "other""#,
        r#"row 9: the field "units""#,
        "row 10: the time 2023-12-10T00:00:00Z is before the account began",
        "row 11: it has 5 cells",
        "row 12: it has 3 cells",
    ];
    says(&refusal(file, "").await, &causes);
}

#[tokio::test(start_paused = true)]
async fn what_is_ambiguous_names_the_flag_that_settles_it() {
    for (rows, flag, value, bill) in [
        ("01/02/2024;5", "--date-order", "mdy", "units=5"),
        ("02/01/2024;5", "--date-order", "dmy", "units=5"),
        ("2024-01-10;1,234", "--decimal-mark", "point", "units=1234"),
        ("2024-01-10;1,234", "--decimal-mark", "comma", "units=1.234"),
        ("2024-01-10;1.234\n2024-01-10;7", "--decimal-mark", "comma", "units=1241"),
        ("2024-01-10;1.234\n2024-01-10;2,5", "--decimal-mark", "comma", "units=1236.5"),
    ] {
        let file = format!("time;units\n{rows}\n");
        says(&refusal(&file, AS_C).await, &["row ", flag]);
        let world = World::new(CATALOG).await;
        world.import(file, &format!("{AS_C} {flag} {value}")).await.unwrap();
        assert!(world.bills_by("2024-02-02").await[0].ends_with(bill), "{rows}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_point_is_the_decimal_mark_where_the_file_shows_it() {
    for file in ["time,units\n2024-01-10,1.734\n", "time;units\n2024-01-10;1.234\n2024-01-10;0.5\n"]
    {
        let world = World::new(CATALOG).await;
        world.import(file, AS_C).await.unwrap();
        assert!(world.bills_by("2024-02-02").await[0].ends_with("units=1.734"), "{file}");
    }
}

#[tokio::test(start_paused = true)]
async fn waits_a_moment_for_a_customer_who_is_on_the_way_from_billing() {
    let world = World::start(consumption::context(), Store::memory()).await;
    consumption::apply(&world.runtime, &Catalog::parse(CATALOG).unwrap()).await.unwrap();
    says(&world.import(FILE, "").await.unwrap_err(), &["has not come from billing"]);
    let arrives = async {
        tokio::time::sleep(Duration::from_secs(2)).await;
        world.apply(CATALOG).await.unwrap();
    };
    assert_eq!(tokio::join!(world.import(FILE, ""), arrives).0, Ok(counts(3, 0)));
}

#[tokio::test(start_paused = true)]
async fn a_time_with_no_zone_is_refused_only_where_the_zone_decides_its_period() {
    let world = World::new(&format!("{CATALOG}time_zone = 'America/New_York'")).await;
    world.import("time,units\n2024-01-15 02:00,1\n", AS_C).await.unwrap();
    for time in ["2024-02-01 02:00", "2024-01-01 02:00"] {
        let file = format!("time,units\n{time},10\n");
        says(&world.import(&file, AS_C).await.unwrap_err(), &["row 2", "--time-zone"]);
        world.import(file, &format!("{AS_C} --time-zone America/New_York")).await.unwrap();
    }
    assert!(world.bills_by("2024-02-02").await[0].ends_with("units=11"));
}

#[tokio::test(start_paused = true)]
async fn a_local_time_that_occurs_twice_is_refused_if_that_decides_its_period() {
    let (file, flags) = ("time,units\n2024-11-03 01:30,1\n", "--time-zone America/New_York");
    let flags = format!("{AS_C} {flags}");
    assert_eq!(World::new(CATALOG).await.import(file, &flags).await, Ok(counts(1, 0)));
    let hourly = World::new(&CATALOG.replace("month", "hour")).await;
    says(&hourly.import(file, &flags).await.unwrap_err(), &["row 2", "the clocks changed"]);
}

#[tokio::test(start_paused = true)]
async fn a_file_that_cannot_be_read_says_why() {
    let long = format!("time,units\n2024-01-10,\"{}", "1\n".repeat(600_000));
    for (file, cause) in [
        (&b"when,units\n2024-01-10,1\n"[..], "--column time=HEADER"),
        (b"2024-01-10T10:00Z,1\ntime,units\n", "row 1 looks like usage"),
        (b"time,Timestamp,units\n", "both time and timestamp"),
        (b"time,units,Units\n", "two fields are named"),
        (b"time,units,note\n2024-01-10,1,\"oops\n2024-01-11,1,x\n", "row 2: a quote is opened"),
        (b"time,units,note\n2024-01-10,1,caf\xe9\n", "--encoding"),
        (b"time,customer,units\n2024-01-10,d,1\n", "--column customer="),
        (b"{\"time\":\"2024-01-10\",\"units\":1}\n{\"time\":", "row 2: expected a JSON object"),
        (b"{\"time\":\"2024-01-10\",\"units\":1,\"units\":2}", "two fields are named"),
        (long.as_bytes(), "row 2 is longer than"),
    ] {
        says(&refusal(file, AS_C).await, &[cause]);
    }
    says(&refusal("time,units\n", "--type use").await, &["give --customer"]);
    says(&refusal("time,units\n", &format!("{AS_C} --column id=ref")).await, &["no id under"]);
}

#[tokio::test(start_paused = true)]
async fn flags_name_other_headers_and_only_metered_fields_are_stored() {
    let world = World::new(CATALOG).await;
    let file = b"Start,Ref,id,Units,Note\n2024-01-10,r1,7,3,caf\xe9\n";
    let flags = format!("{AS_C} --column time=start --column id=REF --encoding windows-1252");
    world.import(file, &flags).await.unwrap();
    let reader = world.runtime.reader::<Recent>().unwrap().latest();
    let usage = &reader.scan(Recent::newest_first()).await.unwrap().items[0].value.usage;
    assert_eq!((&*usage.id, Vec::from_iter(usage.fields.iter())), ("r1", vec![("units", "3")]));
}

/// Stored claims hold this id. If it changed, every file would count again.
#[tokio::test(start_paused = true)]
async fn the_id_given_to_a_row_never_changes() {
    let world = World::new(CATALOG).await;
    world.import("time,units,user\n2024-01-10,1.5,ann\n", AS_C).await.unwrap();
    assert_eq!(
        world.row::<Recent>("000").await.unwrap().usage.id,
        "cdfe4a12f5ff046bfc63e750c9afda6e-0"
    );
}
