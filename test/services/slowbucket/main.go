// Command slowbucket serves S3 for benchmarks, with a delay added to each request, until its input ends.
// It prints one line of JSON that says how to reach it. GET /fetched counts the requests for Parquet data since it was last asked.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ursusd/ursusd/test/services"
)

func main() {
	delay := flag.Duration("delay", 20*time.Millisecond, "added to each request")
	flag.Parse()
	direct, err := services.StartS3()
	defer services.Stop()
	if err != nil {
		log.Print(err)
		return
	}
	var fetched atomic.Int64
	delayed := services.Delayed(direct, *delay)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/fetched" {
			fmt.Fprint(w, fetched.Swap(0))
			return
		} else if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, ".parquet") {
			fetched.Add(1)
		}
		delayed.ServeHTTP(w, r)
	}))
	_ = json.NewEncoder(os.Stdout).Encode(map[string]string{"url": server.URL, "bucket": services.Bucket, "key": services.KeyID, "secret": services.SecretKey})
	_, _ = io.Copy(io.Discard, os.Stdin)
}
