// Calls each generated case with each trial's values, on the plain server and on the cluster.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/redis/go-redis/v9"
)

var cases []func(redis.UniversalClient, string, string, int, bool, bool, []string, map[string]string) error

func main() {
	var plan struct {
		Host           string
		Plain, Cluster int
		Trials         []struct {
			User, Order string
			Count       int
			Fast, Wide  bool
			Ids         []string
			Meta        map[string]string
		}
	}
	check(json.Unmarshal(must(os.ReadFile("plan.json")), &plan))
	address := func(port int) string { return fmt.Sprint(plan.Host, ":", port) }
	plain := redis.NewClient(&redis.Options{Addr: address(plan.Plain)})
	cluster := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{address(plan.Cluster)}})
	var errors []any
	for _, run := range cases {
		for _, t := range plan.Trials {
			on := func(client redis.UniversalClient) error {
				return run(client, t.User, t.Order, t.Count, t.Fast, t.Wide, t.Ids, t.Meta)
			}
			check(plain.Echo(context.Background(), "trial").Err())
			check(on(plain))
			errors = append(errors, attempt(func() error { return on(cluster) }))
		}
	}
	report(errors)
}
