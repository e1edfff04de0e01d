use bailiwick::Commands;
use bailiwick::testing::{given, projection, workflow};
use bank::account::AccountCommand::*;
use bank::account::AccountEvent::{self, *};
use bank::account::{Account, AccountState, MOST_MONEY};
use bank::balances::{self, Balance};
use bank::transfers;

fn holding(amount: u64) -> [AccountEvent; 2] {
    [Opened { owner: "Acme".into() }, Deposited { amount, memo: None }]
}

#[test]
fn an_account_opens_once() {
    let open = || Open { owner: "Acme".into() };
    given(Account, [])
        .when(open())
        .then([Opened { owner: "Acme".into() }])
        .and()
        .when(open())
        .rejects("already-open");
}

#[test]
fn an_account_that_is_not_open_takes_nothing() {
    given(Account, []).when(Deposit { amount: 5, memo: None }).rejects("not-open");
    given(Account, []).when(Receive { from: "a".into(), amount: 5 }).rejects("not-open");
}

#[test]
fn a_withdrawal_may_empty_the_account_but_not_overdraw_it() {
    given(Account, holding(100))
        .when(Withdraw { amount: 101 })
        .rejects("insufficient-funds")
        .explains("the balance is 100")
        .and()
        .when(Withdraw { amount: 100 })
        .then([Withdrawn { amount: 100 }])
        .leaves(AccountState { open: true, balance: 0 });
}

#[test]
fn amounts_are_positive_and_balances_bounded() {
    given(Account, holding(1)).when(Withdraw { amount: 0 }).rejects("not-positive");
    given(Account, holding(1)).when(Deposit { amount: 0, memo: None }).rejects("not-positive");
    given(Account, holding(1))
        .when(Deposit { amount: MOST_MONEY, memo: None })
        .rejects("balance-limit");
    given(Account, holding(1))
        .when(Deposit { amount: u64::MAX, memo: None })
        .rejects("balance-limit");
}

#[test]
fn a_transfer_debits_at_once() {
    let transfer = |to: &str| Transfer { to: to.into(), amount: 30 };
    given(Account, holding(100)).id("a").when(transfer("a")).rejects("same-account");
    given(Account, holding(100))
        .when(transfer("b"))
        .then([TransferSent { to: "b".into(), amount: 30 }])
        .leaves(AccountState { open: true, balance: 70 });
}

#[test]
fn a_transfer_is_credited_or_comes_back() {
    workflow(transfers::credit).when("a", TransferSent { to: "b".into(), amount: 30 }).then(
        Commands::to("b", Receive { from: "a".into(), amount: 30 })
            .if_rejected("a", Refund { to: "b".into(), amount: 30 }),
    );
    workflow(transfers::credit).when("a", Withdrawn { amount: 30 }).then(Commands::none());
}

#[test]
fn a_move_debits_and_credits_together_or_not_at_all() {
    let pay = |to: &str, amount| Move { to: to.into(), amount };
    given(Account, holding(100))
        .id("a")
        .other::<Account>("b", holding(1))
        .other::<Account>("nobody", [])
        .other::<Account>("full", holding(MOST_MONEY))
        .when(pay("b", 30))
        .then_other::<Account>("b", [MovedIn { from: "a".into(), amount: 30 }])
        .then([MovedOut { to: "b".into(), amount: 30 }])
        .and()
        .when(pay("b", 71))
        .rejects("insufficient-funds")
        .and()
        .when(pay("nobody", 1))
        .rejects("no-payee")
        .and()
        .when(pay("full", 1))
        .rejects("balance-limit")
        .and()
        .when(pay("a", 1))
        .rejects("same-account");
}

#[test]
fn balances_follow_the_events() {
    projection()
        .when(balances::project, "a", holding(100))
        .when(balances::project, "a", [TransferSent { to: "b".into(), amount: 30 }])
        .then([("a", Balance { owner: "Acme".into(), balance: 70 })]);
}

#[test]
fn a_transfer_needs_an_id_that_an_account_could_have() {
    for to in [String::new(), "x".repeat(bailiwick::limits::ID_BYTES + 1)] {
        given(Account, holding(100)).when(Transfer { to, amount: 30 }).rejects("bad-account");
    }
}
