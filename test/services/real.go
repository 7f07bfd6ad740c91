package services

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// S3 returns the URL of SeaweedFS, which has Bucket.
func S3(t testing.TB) string { return seaweed.need(t) }

// StartS3 is S3 for a program that is no test.
func StartS3() (string, error) {
	err := seaweed.start()
	return seaweed.url, err
}

var seaweed = &service{
	installed: "seaweedfs/bin/weed",
	command: func(dir string, ports []int) (*exec.Cmd, error) {
		args := []string{
			"server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=" + dir, "-master.telemetry=false", "-master.raftHashicorp", "-master.volumeSizeLimitMB=1024", "-volume.max=16",
			"-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=" + dir + "/s3.sock", "-filer.localSocket=" + dir + "/filer.sock",
		}
		for i, part := range []string{"s3", "master", "volume", "filer"} {
			args = append(args, fmt.Sprintf("-%s.port=%d", part, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", part, ports[2*i+1]))
		}
		identities := fmt.Sprintf(`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`, KeyID, SecretKey)
		return exec.Command(tool("seaweedfs/bin/weed"), args...), os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600)
	},
	ready: func(url string) error {
		put := func(path, body string) error {
			request, err := http.NewRequest(http.MethodPut, url+"/"+path, strings.NewReader(body))
			if err != nil {
				return err
			}
			request.Header.Set("X-Amz-Content-Sha256", "UNSIGNED-PAYLOAD")
			sign(request)
			return succeeded(http.DefaultClient.Do(request))
		}
		_ = put(Bucket, "") // it may be there from an earlier try
		return put(Bucket+"/ready", "ready")
	},
}

func sign(r *http.Request) {
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	_ = signer.SignHTTP(context.Background(), aws.Credentials{AccessKeyID: KeyID, SecretAccessKey: SecretKey}, r, r.Header.Get("X-Amz-Content-Sha256"), "s3", "us-east-1", time.Now())
}

// Azure returns the URL of Account in Azurite, which has the container Bucket.
func Azure(t testing.TB) string { return azurite.need(t) + "/" + Account }

var azurite = &service{
	installed: "azurite/node_modules/.bin/azurite-blob",
	command: func(_ string, ports []int) (*exec.Cmd, error) {
		return exec.Command("env", "AZURITE_ACCOUNTS="+Account+":"+AccountKey, tool("azurite/node_modules/.bin/azurite-blob"),
			"--blobHost=127.0.0.1", fmt.Sprint("--blobPort=", ports[0]), "--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent"), nil
	},
	ready: func(url string) error {
		client, err := azureContainer(url + "/" + Account)
		if err == nil {
			_, err = client.Create(context.Background(), nil)
		}
		return err
	},
}

func azureContainer(account string) (*container.Client, error) {
	key, err := container.NewSharedKeyCredential(Account, AccountKey)
	if err != nil {
		return nil, err
	}
	return container.NewClientWithSharedKeyCredential(account+"/"+Bucket, key, &container.ClientOptions{ClientOptions: policy.ClientOptions{Retry: policy.RetryOptions{MaxRetries: -1}}})
}

// AzureSAS returns a signature for all of the container.
func AzureSAS(t testing.TB) string {
	client, err := azureContainer(Azure(t))
	if err != nil {
		t.Fatal(err)
	}
	url, err := client.GetSASURL(sas.ContainerPermissions{Read: true, Create: true, Write: true, Delete: true, List: true}, time.Now().Add(time.Hour), nil)
	if err != nil {
		t.Fatal(err)
	}
	_, signature, _ := strings.Cut(url, "?")
	return signature
}

// IcebergREST returns the URL of a new catalog in Apache Iceberg's REST server. The properties, as key=value, are its JDBC catalog's.
func IcebergREST(t testing.TB, properties ...string) string {
	url := rest.need(t) + "/" + Unique()
	if err := succeeded(http.Post(url, "text/plain", strings.NewReader(strings.Join(properties, "\n")))); err != nil {
		t.Fatal(err)
	}
	return url
}

// IcebergOnS3 is IcebergREST with its warehouse below a prefix of Bucket.
func IcebergOnS3(t testing.TB, prefix string) string {
	return IcebergREST(t, "warehouse=s3://"+Bucket+"/"+prefix, "io-impl=org.apache.iceberg.aws.s3.S3FileIO", "s3.endpoint="+S3(t),
		"s3.access-key-id="+KeyID, "s3.secret-access-key="+SecretKey, "s3.path-style-access=true", "client.region=us-east-1")
}

var rest = &service{
	installed: "iceberg-rest/Server.class",
	command: func(_ string, ports []int) (*exec.Cmd, error) {
		classes := tool("iceberg-rest")
		return exec.Command("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Daws.requestChecksumCalculation=WHEN_REQUIRED",
			"-cp", classes+":"+classes+"/*", "Server", fmt.Sprint(ports[0])), nil
	},
	ready: func(url string) error { return succeeded(http.Get(url)) },
}
