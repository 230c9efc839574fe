//! Using a transform beyond what its scheme declares must not compile.
//!
//! Each misuse is tested beside a twin that differs only in the declaration and does compile, so that it
//! cannot fail for some other reason.

macro_rules! program {
    ($fence:literal, $line:literal) => {
        concat!(
            "```", $fence, "\n",
            "use kemkit::etm::{MlKemEtm, Poly1305};\n",
            "use kemkit::kem::*;\n",
            "use kemkit::mlkem::{MlKem, MlKem768};\n",
            "use kemkit::transform::{etm, etm::EncryptThenMac, hybrid, multi, multi::MultiRecipient};\n",
            "type Once = MlKemEtm<MlKem768, Poly1305>;\n",
            $line, "\n```\n"
        )
    };
}

macro_rules! misuses {
    ($($name:ident: $code:literal, $good:literal, $bad:literal;)+) => {$(
        #[doc = program!("", $good)]
        #[doc = program!($code, $bad)]
        struct $name;
    )+};
}

misuses! {
    Reuse: "compile_fail,E0382",
        "fn f<K: LongTerm>(key: DecapsulationKey<K>) { key.decapsulate(&[]); key.decapsulate(&[]); }",
        "fn f<K: LongTerm>(key: EphemeralKey<K>) { key.decapsulate(&[]); key.decapsulate(&[]); }";
    Cloning: "compile_fail,E0599",
        "fn f<K: LongTerm>(key: DecapsulationKey<K>) { key.clone(); }",
        "fn f<K: LongTerm>(key: EphemeralKey<K>) { key.clone(); }";
    BorrowingThroughThePrivateTrait: "compile_fail,E0624",
        "fn f<K: Kem>() { let _ = EphemeralKey::<K>::decapsulate; }",
        "fn f<K: Kem>() { let _ = K::decapsulate; }";
    UndeclaredEncryptThenMac: "compile_fail,E0277",
        "fn f<S: etm::OneWayUnderPlaintextChecks>(_: DecapsulationKey<EncryptThenMac<S, Poly1305>>) {}",
        "fn f<S: etm::Scheme>(_: DecapsulationKey<EncryptThenMac<S, Poly1305>>) {}";
    UndeclaredMultiRecipient: "compile_fail,E0277",
        "fn f<S: multi::CorrectAndSpread>(_: DecapsulationKey<MultiRecipient<S>>) {}",
        "fn f<S: multi::Scheme>(_: DecapsulationKey<MultiRecipient<S>>) {}";
    UndeclaredKem: "compile_fail,E0277",
        "fn f<S: Scheme + LongTerm>(_: DecapsulationKey<S>) {}",
        "fn f<S: Scheme>(_: DecapsulationKey<S>) {}";
    DeclaringForAnotherCratesKem: "compile_fail,E0117",
        "trait Mine {} impl Mine for Once {}",
        "impl LongTerm for Once {}";
    HybridOfASingleUseKem: "compile_fail,E0277",
        "fn f<S: hybrid::Scheme<Kem = MlKem<MlKem768>>>(_: DecapsulationKey<hybrid::Hybrid<S>>) {}",
        "fn f<S: hybrid::Scheme<Kem = Once>>(_: DecapsulationKey<hybrid::Hybrid<S>>) {}";
    FastCombinerWithoutC2pri: "compile_fail,E0599",
        "let _ = hybrid::Combiner::<MlKem<MlKem768>>::FAST;",
        "let _ = hybrid::Combiner::<Once>::FAST;";
}
