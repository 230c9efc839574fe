// A client and a server on crypto/tls with its default groups, which say what they agreed on.
//
//	peer server CERTIFICATE KEY        listens on a free port of 127.0.0.1
//	peer client ADDRESS CERTIFICATE
//	peer damaged ADDRESS CERTIFICATE   a client whose key share is out of range; it prints its error
package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// damaging is a connection that overwrites the start of an X25519MLKEM768 share.
type damaging struct{ net.Conn }

func (connection damaging) Write(record []byte) (int, error) {
	record = bytes.Clone(record)
	// The group's code point, and the share's length.
	if _, share, found := bytes.Cut(record, []byte{0x11, 0xec, 0x04, 0xc0}); found {
		copy(share, bytes.Repeat([]byte{0xff}, 9))
	}
	return connection.Conn.Write(record)
}

func serve(certificate, key string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	fmt.Println("listening on", listener.Addr())
	answer := func(response http.ResponseWriter, request *http.Request) {
		fmt.Fprintln(response, "the server used", request.TLS.CurveID)
	}
	log.Fatal(http.ServeTLS(listener, http.HandlerFunc(answer), certificate, key))
}

func connect(address, certificate string, isDamaged bool) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(certificate)))
	socket := must(net.Dial("tcp", address))
	socket.SetDeadline(time.Now().Add(time.Minute))
	config := &tls.Config{RootCAs: roots, ServerName: "localhost"}
	if isDamaged {
		fmt.Println(tls.Client(damaging{socket}, config).Handshake())
		return
	}
	connection := tls.Client(socket, config)
	must(io.WriteString(connection, "GET / HTTP/1.0\r\n\r\n"))
	fmt.Println("the client used", connection.ConnectionState().CurveID)
	must(io.Copy(os.Stdout, connection))
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: peer server CERTIFICATE KEY, or peer client|damaged ADDRESS CERTIFICATE")
	}
	if os.Args[1] == "server" {
		serve(os.Args[2], os.Args[3])
	} else {
		connect(os.Args[2], os.Args[3], os.Args[1] == "damaged")
	}
}
