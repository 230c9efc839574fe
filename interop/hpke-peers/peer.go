// Answers one HPKE exchange for each line of stdin, with crypto/hpke in base mode.
//
// A request is "KEM KDF AEAD ikm info aad enc ct...", with decimal identifiers and the rest in hex.
// The program derives a key from ikm, opens the messages, and seals them again under a new context.
// Its answer is "receiver's-export enc sender's-export ct...". The exports' context is aad.
package main

import (
	"bufio"
	"crypto/hpke"
	"encoding/hex"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
)

const exportLen = 100

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func answer(request []string) [][]byte {
	id := func(at int) uint16 { return uint16(must(strconv.ParseUint(request[at], 10, 16))) }
	kem, kdf, aead := must(hpke.NewKEM(id(0))), must(hpke.NewKDF(id(1))), must(hpke.NewAEAD(id(2)))
	var fields [][]byte
	for _, field := range request[3:] {
		fields = append(fields, must(hex.DecodeString(field)))
	}
	ikm, info, aad, enc := fields[0], fields[1], fields[2], fields[3]

	key := must(kem.DeriveKeyPair(ikm))
	recipient := must(hpke.NewRecipient(enc, key, kdf, aead, info))
	replyEnc, sender, err := hpke.NewSender(key.PublicKey(), kdf, aead, info)
	must(sender, err)
	reply := [][]byte{
		must(recipient.Export(string(aad), exportLen)),
		replyEnc,
		must(sender.Export(string(aad), exportLen)),
	}
	for _, ciphertext := range fields[4:] {
		plaintext := must(recipient.Open(aad, ciphertext))
		// Reversing shows that the plaintext was really read.
		slices.Reverse(plaintext)
		reply = append(reply, must(sender.Seal(aad, plaintext)))
	}
	return reply
}

func main() {
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		var fields []string
		for _, field := range answer(strings.Fields(lines.Text())) {
			fields = append(fields, hex.EncodeToString(field))
		}
		fmt.Println(strings.Join(fields, " "))
	}
	must(lines, lines.Err())
}
